import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type AuditPage,
  AuditPageSchema,
  AuditService,
  type ReadAuditRequest,
} from '@sessionboxer/contracts';
import { auditRows, EventStore, newestFirst } from '@sessionboxer/event-store';
import { callerOf } from './rpc/call.js';
import { RpcServer } from './rpc/rpc-server.js';

@Controller()
export class AuditController implements ServiceImpl<typeof AuditService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(AuditService, this);
  }

  async readAudit(request: ReadAuditRequest, context: HandlerContext): Promise<AuditPage> {
    const { rows, next } = await this.store.transact(callerOf(context), ({ manager, tenantId }) =>
      newestFirst(manager, auditRows, { tenantId }, request),
    );
    const entries = rows.map(({ view }) => view);
    return create(AuditPageSchema, { entries, more: next !== undefined });
  }
}
