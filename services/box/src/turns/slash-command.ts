import { once } from 'node:events';

import type { OpenAgent } from '../agent/agent-keeper.js';
import { withDeadline } from '../system/countdown.js';

const SET_WITHIN_MS = 5000;

/** What a message would run, if the agent has such a command. A path of several parts is none. */
export function commandIn(text: string): { name: string; argument: string } | undefined {
  const [opening, name] = /^\/([^\s/]+)(?:\s|$)/.exec(text) ?? [];
  return opening && name ? { name, argument: text.slice(opening.length).trim() } : undefined;
}

/**
 * Claude Code obeys `/effort low` without reporting it, and forgets it when it restarts. So after
 * a command that names an option and one of its values, that option is set by the protocol too.
 */
export async function settleOptionNamedBy(
  text: string,
  { process: { acp, offer }, conversationId: sessionId }: OpenAgent,
): Promise<void> {
  const { name = '', argument: value = '' } = commandIn(text) ?? {};
  const option = offer.option(name);
  if (!option || option.current === value || !offer.mayHaveCommand(name)) return;
  if (!option.choices.some((choice) => choice.value === value)) return;
  const answer = await withDeadline(SET_WITHIN_MS, (deadline) =>
    Promise.race([
      acp.request('session/set_config_option', { sessionId, configId: name, value }),
      once(deadline, 'abort').then(() => undefined),
    ]),
  ).catch(() => undefined);
  if (answer) offer.hearOptions(answer.configOptions);
}
