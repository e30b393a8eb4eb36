import { Controller, Get, Header, StreamableFile } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { BYTES, ONLY_BYTES } from '../downloads/saved-as.js';
import { IdOf } from '../input/ids.js';

@Controller('v1/sessions/:id/attachments')
export class AttachmentsController {
  constructor(private readonly services: Services) {}

  @Get(':attachmentId')
  @ApiOperation({ summary: "Download a message's attachment" })
  @ApiResponse({ status: 200, description: 'The file.', content: BYTES })
  @Header('content-security-policy', "sandbox; default-src 'none'")
  async downloadAttachment(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @IdOf('attachment', 'attachmentId') attachmentId: string,
  ): Promise<StreamableFile> {
    const { name, content } = await this.services.attachments.getAttachment(
      { sessionId, attachmentId },
      onBehalfOf(caller),
    );
    // Not encodeURIComponent, which leaves characters that RFC 8187 does not allow.
    const encoded = name.replace(/[^\w.-]+/g, (run) =>
      Buffer.from(run).toString('hex').toUpperCase().replace(/../g, '%$&'),
    );
    const disposition = `attachment; filename*=UTF-8''${encoded}`;
    return new StreamableFile(content, { type: ONLY_BYTES, disposition });
  }
}
