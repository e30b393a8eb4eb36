import { addAbortListener } from 'node:events';

import type { ContentBlock, PromptRequest, StopReason } from '@agentclientprotocol/sdk';
import { TurnOutcome } from '@sessionboxer/contracts';

import { isRequestError } from '../agent/acp-sdk.js';
import { describeAgentError, isBreakdown, needsCredential } from '../agent/agent-error.js';
import type { OpenAgent } from '../agent/agent-keeper.js';
import { type AgentProcess, OUT_OF_MEMORY } from '../agent/agent-process.js';
import { tokensIn } from '../output/tokens.js';
import type { TurnOutput } from '../output/turn-output.js';
import { Countdown } from '../system/countdown.js';
import { leaveToClose } from '../system/errors.js';
import { TurnCommands } from './turn-commands.js';

const CANCEL_GRACE_MS = 5000;
const RESTART_HINT = 'The next message starts the agent again, with its conversation.';

export interface Ending {
  outcome: TurnOutcome;
  error?: string;
}

export interface Prompt {
  blocks: ContentBlock[];
  meta?: PromptRequest['_meta'];
  output: TurnOutput;
  cancel: AbortSignal;
  /** 0 for none. */
  silenceLimitMs: number;
  /** True while the daemon is not reading, so that the agent could not be heard. */
  isDeaf: () => boolean;
}

/** Sends a prompt and sees it to its end. All of its output is recorded before this returns. */
export async function runPrompt(
  { process: agent, conversationId: sessionId }: OpenAgent,
  { blocks, meta, output, cancel, silenceLimitMs, isDeaf }: Prompt,
): Promise<Ending> {
  const silence = new Countdown(
    silenceLimitMs || Infinity,
    () => void agent.stop(`The agent was silent for ${silenceLimitMs / 1000} s, and was stopped.`),
    () => isDeaf() || agent.questions.isWaiting,
  );
  const commands = new TurnCommands(agent.pid);
  const atCancel = { wasWorking: false };
  let grace: Countdown | undefined;
  const cancellation = addAbortListener(cancel, () => {
    atCancel.wasWorking = output.hasOpenToolCalls;
    commands.note();
    agent.acp.notify('session/cancel', { sessionId }).catch(leaveToClose);
    agent.questions.close();
    grace = new Countdown(CANCEL_GRACE_MS, () => void agent.stop());
  });
  agent.forgetMemoryKills();
  agent.listener = {
    heard(update) {
      silence.restart();
      if (update) output.add(update);
    },
    skippedJunk: (line) => output.skipJunk(line),
  };

  try {
    const answer = await agent.acp.request('session/prompt', {
      sessionId,
      prompt: blocks,
      _meta: meta,
    });
    const { stopReason } = answer;
    output.count(tokensIn(answer));
    // An agent that is being stopped may still answer, but has not done its work.
    if (agent.stopReason !== undefined) throw new Error(agent.stopReason);
    return cancel.aborted ? { outcome: TurnOutcome.CANCELLED } : endingOf(stopReason, output);
  } catch (error) {
    if (cancel.aborted) return { outcome: TurnOutcome.CANCELLED };
    return { outcome: TurnOutcome.FAILED, error: await explainFailure(error, agent, output) };
  } finally {
    agent.questions.close();
    silence.cancel();
    grace?.cancel();
    cancellation[Symbol.dispose]();
    agent.listener = undefined;
    // Codex leaves its command running and its call open, and no agent can end what `sudo` runs.
    if (cancel.aborted && (atCancel.wasWorking || output.hasOpenToolCalls)) await commands.end();
    if (cancel.aborted || !agent.isUsable) output.failOpenToolCalls();
    output.finish();
  }
}

function endingOf(stopReason: StopReason, output: TurnOutput): Ending {
  if (output.failure !== undefined) {
    const reason = output.failure || 'The agent failed, and did not say why.';
    return { outcome: TurnOutcome.FAILED, error: `${reason}\nSend the message again.` };
  }
  switch (stopReason) {
    case 'cancelled':
      return { outcome: TurnOutcome.CANCELLED };
    case 'refusal':
      return { outcome: TurnOutcome.FAILED, error: 'The model refused. Reword the message.' };
    case 'max_tokens':
    case 'max_turn_requests':
      output.warn(`The agent stopped at one of its limits (${stopReason}). Ask it to go on.`);
      return { outcome: TurnOutcome.DONE };
    default:
      return { outcome: TurnOutcome.DONE };
  }
}

async function explainFailure(
  error: unknown,
  agent: AgentProcess,
  output: TurnOutput,
): Promise<string> {
  const reason = agent.stopReason ?? describeAgentError(error);
  if (!agent.isUsable || !isRequestError(error)) {
    // Its connection may have failed while the process lives on.
    await agent.stop();
    return `${reason}\n${RESTART_HINT}`;
  }

  if (needsCredential(error)) {
    // The error itself says little. The provider's words come just before it, as a message.
    const words = output.withdrawOpening(() => true) ?? reason;
    return `${words}\nCheck the agent's credential, then send the message again.`;
  }
  output.withdrawOpening((text) => reason.includes(text));
  if (!isBreakdown(error)) return reason;
  await agent.stop();
  return agent.sawMemoryKill ? `${OUT_OF_MEMORY}\n${RESTART_HINT}` : reason;
}
