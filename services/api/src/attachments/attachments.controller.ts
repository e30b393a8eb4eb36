import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import type { FastifyReply } from 'fastify';
import { Authenticated } from '../auth/authentication.js';
import { BYTES, ONLY_BYTES, savedAs } from '../downloads/saved-as.js';
import { IdOf } from '../input/ids.js';

@Controller('v1/sessions/:id/attachments')
export class AttachmentsController {
  constructor(private readonly services: Services) {}

  @Get(':attachmentId')
  @ApiOperation({ summary: "Download a message's attachment" })
  @ApiResponse({ status: 200, description: 'The file.', content: BYTES })
  async downloadAttachment(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @IdOf('attachment', 'attachmentId') attachmentId: string,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { name, content } = await this.services.attachments.getAttachment(
      { sessionId, attachmentId },
      onBehalfOf(caller),
    );
    await reply.headers(savedAs(name, ONLY_BYTES)).send(content);
  }
}
