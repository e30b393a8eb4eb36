import { AgentTools, ApprovalKind, ApprovalStatus } from '@sessionboxer/contracts';
import { onBehalfOf } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { presentTime, timeout, wordOf } from '../shapes/fields.js';
import { defineTool } from './tool.js';

const result = z.object({
  title: z.string(),
  sessionId: z.string().optional(),
  url: z.string().optional(),
  scheduleId: z.string().optional(),
});

export const approvalWait = defineTool({
  name: 'approval_wait',
  description:
    'Waits for a person to answer a card that you raised. It returns as soon as one does. If ' +
    '`status` is still "pending", call it again or end your turn. "denied" and "expired" are final.',
  leastPolicy: AgentTools.SESSION,
  input: z.strictObject({
    id: z.guid().describe('The `id` of the pending result.'),
    timeout_s: timeout,
  }),
  output: z.object({
    id: z.string(),
    kind: z.string(),
    summary: z.string(),
    status: z.string().describe('pending, allowed, denied or expired'),
    expiresAt: z.string(),
    result: result.optional(),
    error: z.string().optional(),
  }),
  async run({ id, timeout_s }, { services, caller }) {
    const waitMs = Math.round(timeout_s * 1_000);
    const approval = await services.approvals.getApproval(
      { approvalId: id.toLowerCase(), waitMs },
      onBehalfOf(caller, { waitMs }),
    );
    return {
      id: approval.id,
      kind: wordOf(ApprovalKind[approval.kind]),
      summary: approval.summary,
      status: wordOf(ApprovalStatus[approval.status]),
      expiresAt: presentTime(approval.expiresAt),
      result: approval.result && result.parse(approval.result),
      error: approval.error,
    };
  },
});
