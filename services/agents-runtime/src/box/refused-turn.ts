import { create } from '@bufbuild/protobuf';
import { timestampFromMs } from '@bufbuild/protobuf/wkt';
import { builtInAgent, type UsageLimit } from '@sessionboxer/agents';
import { type Agent, type TurnEnded, TurnEndedSchema, TurnOutcome } from '@sessionboxer/contracts';
import type { RefusedCall } from '../egress/model-calls.js';

/** A provider whose clock is behind names a time that has passed here. */
const RETRY_PAST_RESET_MS = 60_000;
const LONGEST_LIMIT_MS = 366 * 24 * 3_600_000;

export interface RefusalContext {
  readonly sessionId: string;
  readonly agent: string;
  /** The tenant's. */
  readonly agents: readonly Agent[];
  readonly nowMs: number;
}

/** How a turn ends whose last model call was refused, whatever the agent made of that. */
export function refusedTurn(
  messageId: string,
  { status, words, limit }: RefusedCall,
  context: RefusalContext,
): TurnEnded {
  const title = builtInAgent(context.agent)?.title ?? context.agent;
  const reason = `${status}${words && `: ${words}`}`;
  const resetMs = limit && resetOf(limit, context.nowMs);
  const lines = limit
    ? [
        `${title} has reached its usage limit (${reason}).`,
        resetMs ? `It resets at ${new Date(resetMs).toISOString()}.` : '',
        forkOffer(context),
      ]
    : [`${title}'s model call was refused (${reason}).`, nextStep(status, context.agent)];
  return create(TurnEndedSchema, {
    messageId,
    outcome: TurnOutcome.FAILED,
    error: lines.filter(Boolean).join('\n'),
    reachedAgent: true,
    limitResetsAt: resetMs ? timestampFromMs(resetMs) : undefined,
  });
}

function resetOf({ resetsAtSeconds }: UsageLimit, nowMs: number): number | undefined {
  if (!resetsAtSeconds) return undefined;
  const resetMs = Math.ceil(resetsAtSeconds) * 1000;
  if (resetMs > nowMs + LONGEST_LIMIT_MS) return undefined;
  return resetMs > nowMs ? resetMs : nowMs + RETRY_PAST_RESET_MS;
}

function nextStep(status: number, agent: string): string {
  if (status === 401 || status === 403)
    return `Check the credential (PUT /v1/credentials/${agent}), then send the message again.`;
  if (status === 429 || status >= 500) return 'Wait a little, then send the message again.';
  return "Check the session's model and options, then send the message again.";
}

/** A handoff is no way out: its document would need the model that has just refused. */
function forkOffer({ sessionId, agent, agents }: RefusalContext): string {
  // A built-in agent that needs no credential has no model.
  const others = agents.filter((it) => it.name !== agent && (it.needsCredential || !it.builtIn));
  const usable = others.find(
    ({ needsCredential, hasCredential }) => hasCredential || !needsCredential,
  );
  const other = usable ?? others[0];
  const name = other?.name ?? '…';
  const preparation = usable ? '' : `set a credential with PUT /v1/credentials/${name}, and `;
  return (
    `To go on now, ${preparation}fork to ${other?.title ?? 'another agent'}: ` +
    `POST /v1/sessions/${sessionId}/forks with {"agent": "${name}", "conversation": "new"}.`
  );
}
