import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import {
  type Approval,
  ApprovalKind,
  ApprovalSchema,
  ApprovalStatus,
  present,
} from '@sessionboxer/contracts';
import { onBehalfOf, type Services } from '@sessionboxer/service-kit';
import type { Case } from './judge.js';

/** The deed is checked first, so that no person is asked to allow what cannot be done. */
export async function cardFor(
  services: Services,
  facts: Case,
  expiresAtMs: number,
): Promise<Approval> {
  const { requestId: id, actor } = facts.caller;
  const { summary, ...request } = await describe(services, facts);
  return create(ApprovalSchema, {
    ...request,
    id,
    sessionId: actor?.sessionId,
    summary: `${actor?.name ?? ''} wants to ${summary}`,
    status: ApprovalStatus.PENDING,
    expiresAt: timestampFromMs(expiresAtMs),
  });
}

type Description = Pick<Approval, 'kind' | 'summary' | 'repos'> & {
  prompt?: string;
  document?: string;
};

async function describe(
  services: Services,
  { caller, deed: { kind }, speaker }: Case,
): Promise<Description> {
  const options = onBehalfOf(caller);
  switch (kind.case) {
    case 'create': {
      const { title, repos } = await services.sessions.checkSession(kind.value, options);
      const summary = `create a Session '${title}'`;
      return { kind: ApprovalKind.SESSION_CREATE, summary, prompt: kind.value.prompt, repos };
    }
    case 'fork': {
      const { title, agent, prompt, document } = present(kind.value.fork, 'fork');
      const named = title === undefined ? '' : ` as '${title}'`;
      const summary = `fork its Session${named}${agent === undefined ? '' : `, for ${agent}`}`;
      return {
        kind: ApprovalKind.SESSION_FORK,
        summary,
        prompt,
        document,
        repos: speaker?.profile?.repos ?? [],
      };
    }
    case 'schedule': {
      await services.schedules.checkSchedule(kind.value, options);
      const { name, cron, timezone, task } = present(kind.value.plan, 'plan');
      const { prompt, repos = [] } = task?.kind.case === 'create' ? task.kind.value : {};
      const summary = `create a Session at each run of a schedule '${name}' (${cron}, ${timezone})`;
      return { kind: ApprovalKind.SCHEDULE_CREATE, summary, prompt, repos };
    }
    default:
      throw new Error(`A ${kind.case ?? ''} has no card.`);
  }
}
