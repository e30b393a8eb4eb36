import { type Approval, ApprovalKind, ApprovalStatus } from '@sessionboxer/contracts';
import { z } from 'zod';
import { authorView, presentAuthor } from '../shapes/author.js';
import { presentRepository, repositoryView } from '../shapes/repository.js';
import { presentTime, timeView } from '../shapes/time.js';
import { Words } from '../shapes/words.js';

const kinds = new Words([
  ['session_create', ApprovalKind.SESSION_CREATE],
  ['session_fork', ApprovalKind.SESSION_FORK],
  ['schedule_create', ApprovalKind.SCHEDULE_CREATE],
]);

export const approvalStatuses = new Words([
  ['pending', ApprovalStatus.PENDING],
  ['allowed', ApprovalStatus.ALLOWED],
  ['denied', ApprovalStatus.DENIED],
  ['expired', ApprovalStatus.EXPIRED],
]);

const resultView = z.object({
  title: z.string(),
  sessionId: z.string().optional(),
  url: z.string().optional(),
  scheduleId: z.string().optional(),
});

export const approvalView = z
  .object({
    id: z.string(),
    sessionId: z.string().describe('The session whose agent asks.'),
    kind: kinds.word,
    summary: z.string(),
    request: z.object({
      prompt: z.string(),
      repos: z.array(repositoryView),
      document: z.string().optional().describe('Of a fork by handoff.'),
    }),
    status: approvalStatuses.word,
    expiresAt: timeView,
    decidedBy: authorView.nullable(),
    result: resultView.nullable().describe('What was made, once it is allowed.'),
    error: z.string().nullable().describe('Why nothing was made.'),
  })
  .meta({ id: 'Approval' });

export type ApprovalView = z.output<typeof approvalView>;

export function presentApproval(approval: Approval): ApprovalView {
  const {
    id,
    sessionId,
    summary,
    prompt,
    repos,
    document,
    decidedBy,
    result,
    error = null,
  } = approval;
  return {
    id,
    sessionId,
    kind: kinds.of(approval.kind),
    summary,
    request: { prompt, repos: repos.map(presentRepository), document },
    status: approvalStatuses.of(approval.status),
    expiresAt: presentTime(approval.expiresAt),
    decidedBy: decidedBy ? presentAuthor(decidedBy) : null,
    result: result ? resultView.parse(result) : null,
    error,
  };
}
