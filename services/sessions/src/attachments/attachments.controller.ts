import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import { AttachmentService, type GetAttachmentRequest, type Upload } from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { sessionRow } from '../session/session-views.js';
import { readAttachment } from './attachment-store.js';

@Controller()
export class AttachmentsController implements ServiceImpl<typeof AttachmentService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(AttachmentService, this);
  }

  getAttachment(
    { sessionId, attachmentId }: GetAttachmentRequest,
    context: HandlerContext,
  ): Promise<Upload> {
    return this.store.transact(callerOf(context), async (tx) => {
      await sessionRow(tx, sessionId);
      return readAttachment(tx, sessionId, attachmentId);
    });
  }
}
