import { Controller, Get, Post, Query } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { Authenticated } from '../auth/authentication.js';
import { IdOf, sessionFilter } from '../input/ids.js';
import { NoBody } from '../input/no-body.js';
import { Operation } from '../openapi/operation.js';
import { type Page, pageQuery, pageView } from '../shapes/page.js';
import {
  approvalStatuses,
  type ApprovalView,
  approvalView,
  presentApproval,
} from './approval.view.js';

const approvalsQuery = pageQuery.extend({
  status: approvalStatuses.value.optional(),
  sessionId: sessionFilter,
});

@Controller('v1/approvals')
export class ApprovalsController {
  constructor(private readonly services: Services) {}

  @Get()
  @Operation("List agents' requests for approval, newest first", 200, pageView(approvalView))
  async listApprovals(
    @Authenticated() caller: Caller,
    @Query({ schema: approvalsQuery }) query: z.output<typeof approvalsQuery>,
  ): Promise<Page<ApprovalView>> {
    const { approvals, next = null } = await this.services.approvals.listApprovals(
      query,
      onBehalfOf(caller),
    );
    return { items: approvals.map(presentApproval), next };
  }

  @Get(':id')
  @Operation('Get a request for approval', 200, approvalView)
  async getApproval(
    @Authenticated() caller: Caller,
    @IdOf('approval') approvalId: string,
  ): Promise<ApprovalView> {
    return presentApproval(
      await this.services.approvals.getApproval({ approvalId }, onBehalfOf(caller)),
    );
  }

  @Post(':id/allow')
  @NoBody()
  @Operation('Allow it, which carries it out', 200, approvalView)
  allowApproval(
    @Authenticated() caller: Caller,
    @IdOf('approval') approvalId: string,
  ): Promise<ApprovalView> {
    return this.decide(caller, approvalId, true);
  }

  @Post(':id/deny')
  @NoBody()
  @Operation('Deny it', 200, approvalView)
  denyApproval(
    @Authenticated() caller: Caller,
    @IdOf('approval') approvalId: string,
  ): Promise<ApprovalView> {
    return this.decide(caller, approvalId, false);
  }

  private async decide(caller: Caller, approvalId: string, allow: boolean): Promise<ApprovalView> {
    return presentApproval(
      await this.services.approvals.decideApproval({ approvalId, allow }, onBehalfOf(caller)),
    );
  }
}
