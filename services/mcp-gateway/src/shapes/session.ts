import { sessionFacts, sessionFactsSchema } from '@sessionboxer/agents';
import { agentIdOf, present, type Session, SessionStatus } from '@sessionboxer/contracts';
import { onBehalfOf, VERSION } from '@sessionboxer/service-kit';
import { z } from 'zod';
import type { ToolContext } from '../tools/tool.js';
import { wordOf } from './fields.js';

export const status = z.string().describe('creating, idle, running, stopped or error');

export const sessionState = z.object({
  status,
  queueLength: z.number(),
  repos: z.array(z.object({ name: z.string(), url: z.string(), ref: z.string().nullable() })),
});

export const sessionSummary = sessionFactsSchema
  .pick({
    id: true,
    title: true,
    url: true,
    provider: true,
    environment: true,
    createdAt: true,
    createdBy: true,
    forkedFrom: true,
  })
  .extend({
    ...sessionState.shape,
    self: z.boolean().describe('It is your own session.'),
    mine: z.boolean().describe('You created it.'),
  });

export function statusOf(session: Session): string {
  return wordOf(SessionStatus[session.status]);
}

export function titleOf(session: Session): string {
  return present(session.profile, 'profile').title;
}

export function stateOf(session: Session): z.output<typeof sessionState> {
  const { repos } = present(session.profile, 'profile');
  return {
    status: statusOf(session),
    queueLength: session.queueLength,
    repos: repos.map(({ name, url, ref = null }) => ({ name, url, ref })),
  };
}

export function summaryOf(
  session: Session,
  { caller, self }: ToolContext,
): z.output<typeof sessionSummary> {
  return sessionSummary.parse({
    ...sessionFacts(session, VERSION),
    ...stateOf(session),
    self: session.id === self?.id,
    mine: agentIdOf(session.profile?.createdBy) === agentIdOf(caller.actor),
  });
}

export function findSession(
  sessionId: string,
  { services, caller }: ToolContext,
): Promise<Session> {
  return services.peers.findSession({ sessionId }, onBehalfOf(caller));
}
