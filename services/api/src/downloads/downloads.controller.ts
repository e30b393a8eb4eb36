import { posix } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { MessageInitShape } from '@bufbuild/protobuf';
import { Controller, Get, Query, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import {
  type Caller,
  type DownloadHead,
  type DownloadPiece,
  type DownloadRequestSchema,
  present,
  type Profile,
  Refusal,
  SessionStatus,
} from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import * as disposition from 'content-disposition';
import type { FastifyReply } from 'fastify';
import { Authenticated } from '../auth/authentication.js';
import { IdOf } from '../input/ids.js';
import { type ChangesQuery, changesQuery, type FileQuery, fileQuery } from './download.inputs.js';

const LONGEST_STALL_MS = 120_000;
const MEDIA_TYPE = 'application/octet-stream';
const BYTES = { [MEDIA_TYPE]: { schema: { type: 'string', format: 'binary' } } } as const;

@Controller('v1/sessions/:id')
export class DownloadsController {
  constructor(private readonly services: Services) {}

  @Get('file')
  @ApiOperation({ summary: 'Download a file of the workspace' })
  @ApiResponse({ status: 200, description: 'The file, as an attachment.', content: BYTES })
  async downloadFile(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @Query({ schema: fileQuery }) { path }: FileQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    await this.runningProfile(caller, sessionId);
    const request = { sessionId, subject: { case: 'path', value: path } } as const;
    await this.send(caller, request, posix.basename(path), reply);
  }

  @Get('patch')
  @ApiOperation({ summary: "Download the workspace's changes as a patch for git apply" })
  @ApiResponse({
    status: 200,
    description: 'The patch. `Patch-Base` has the commit of each repository that it applies to.',
    content: BYTES,
  })
  async downloadPatch(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @Query({ schema: changesQuery }) { repo, base }: ChangesQuery,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const names = (await this.runningProfile(caller, sessionId)).repos.map(({ name }) => name);
    if (repo !== undefined && !names.includes(repo))
      throw Refusal.invalidField('repo', `leave it out, or name one of [${names.join(', ')}].`);
    if (base !== undefined && names.length === 0)
      throw Refusal.invalidField('base', 'the session has no repository. Leave it out.');
    const value = { repos: repo === undefined ? names : [repo], base };
    await this.send(
      caller,
      { sessionId, subject: { case: 'patch', value } },
      'changes.patch',
      reply,
    );
  }

  private async runningProfile(caller: Caller, sessionId: string): Promise<Profile> {
    const { status, profile } = await this.services.sessions.getSession(
      { sessionId },
      onBehalfOf(caller),
    );
    if (status === SessionStatus.IDLE || status === SessionStatus.RUNNING)
      return present(profile, 'profile');
    const step =
      status === SessionStatus.CREATING ? 'Wait until it has started' : 'Resume the session';
    throw new Refusal(
      'conflict',
      'box_not_running',
      `The box is not running. ${step}, and ask again.`,
    );
  }

  private async send(
    caller: Caller,
    request: MessageInitShape<typeof DownloadRequestSchema>,
    name: string,
    reply: FastifyReply,
  ): Promise<void> {
    const options = onBehalfOf(caller, { signal: reply.request.interrupted, waitMs: Infinity });
    const pieces = this.services.downloads.download(request, options)[Symbol.asyncIterator]();
    // Until the head has come, an error is a problem document.
    const first = await pieces.next();
    if (first.done || first.value.piece.case !== 'head') throw new Error('A download had no head.');

    const response = reply.hijack().raw.writeHead(200, headersOf(first.value.piece.value, name));
    if (reply.request.method === 'HEAD') return void response.end();
    response.setTimeout(LONGEST_STALL_MS, () => response.destroy());
    // A failure breaks the connection, so that a part never passes for the whole.
    await pipeline(contentOf(pieces), response).catch(() => response.destroy());
  }
}

/** A box wrote the content, so a browser must save it and never show it. */
function headersOf({ sizeBytes, bases }: DownloadHead, name: string): Record<string, string> {
  return {
    'content-type': MEDIA_TYPE,
    'content-disposition': disposition.create(name.toWellFormed()),
    'content-security-policy': "sandbox; default-src 'none'",
    'cache-control': 'no-store',
    ...(sizeBytes !== undefined && { 'content-length': String(sizeBytes) }),
    ...(bases.length > 0 && { 'patch-base': bases.join(', ') }),
  };
}

async function* contentOf(pieces: AsyncIterator<DownloadPiece>): AsyncGenerator<Uint8Array> {
  for await (const { piece } of { [Symbol.asyncIterator]: () => pieces })
    if (piece.case === 'content') yield piece.value;
}
