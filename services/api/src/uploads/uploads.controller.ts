import {
  Controller,
  PayloadTooLargeException,
  Put,
  Req,
  UnsupportedMediaTypeException,
} from '@nestjs/common';
import { ApiBody, ApiConsumes } from '@nestjs/swagger';
import { type Caller, LIMITS, Refusal } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import type { FastifyRequest } from 'fastify';
import { Authenticated } from '../auth/authentication.js';
import { runningProfile } from '../downloads/running-profile.js';
import { IdOf } from '../input/ids.js';
import { ARCHIVE_TYPE } from '../input/json-body.js';
import { Operation } from '../openapi/operation.js';

const UNPACKING_MS = 300_000;

@Controller('v1/sessions/:id/workspace')
export class UploadsController {
  constructor(private readonly services: Services) {}

  @Put()
  @Operation('Unpack a .tar.gz archive into the workspace', 204)
  @ApiConsumes(ARCHIVE_TYPE)
  @ApiBody({ schema: { type: 'string', format: 'binary' } })
  async uploadArchive(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @Req() request: FastifyRequest,
  ): Promise<void> {
    await runningProfile(this.services, caller, sessionId);
    if (request.mediaType !== ARCHIVE_TYPE) throw new UnsupportedMediaTypeException();
    const length = request.headers['content-length'];
    if (length === undefined)
      throw Refusal.invalidField('Content-Length', "give the archive's size.");
    if (Number(length) > LIMITS.uploadBytes) throw new PayloadTooLargeException();

    const chunks: AsyncIterable<Buffer> = request.raw.iterator({ destroyOnReturn: false });
    async function* pieces(): AsyncGenerator<{ sessionId?: string; content?: Buffer }> {
      yield { sessionId };
      for await (const content of chunks) yield { content };
    }
    const options = onBehalfOf(caller, { signal: request.interrupted, waitMs: UNPACKING_MS });
    await this.services.uploads.upload(pieces(), options);
  }
}
