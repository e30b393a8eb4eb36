import { type PromptRequest, RequestError, type StopReason } from '@agentclientprotocol/sdk';

import { isContext } from '../agent/context-block.js';
import { asksForHandoff } from '../agent/handoff-mark.js';
import { messageOf } from '../system/errors.js';
import { runCommand } from './command.js';
import type { Memory } from './memory.js';
import type { Reply } from './reply.js';
import { parseScript, type Step } from './script.js';
import type { Toolbox } from './toolbox.js';

/** Outside JSON-RPC's reserved range: the turn failed, and the agent is well. */
const FAILED_ON_REQUEST = 1;

export class ShellConversation {
  private turn: AbortController | undefined;

  constructor(
    private readonly cwd: string,
    private readonly memory: Memory,
    private readonly toolbox: Toolbox,
  ) {}

  async answer(request: PromptRequest, reply: Reply, closed: AbortSignal): Promise<StopReason> {
    this.turn = new AbortController();
    const cancel = AbortSignal.any([this.turn.signal, closed]);
    const blocks = request.prompt.filter((block) => block.type === 'text');
    const steps: Step[] = asksForHandoff(request)
      ? [{ kind: 'recall' }]
      : blocks.flatMap((block) => (isContext(block) ? [] : parseScript(block.text)));
    const earlier = steps.some(({ kind }) => kind === 'recall') ? this.memory.read().flat() : [];
    // Before any step runs, so that a snapshot in the middle of the turn holds the message.
    try {
      this.memory.add(blocks.map(({ text }) => text));
    } catch (error) {
      // The message still runs: on a full disk, it may be the one that makes room.
      await reply.writeLine(`error: This message cannot be remembered (${messageOf(error)}).`);
    }

    for (const step of steps) {
      await this.take(step, earlier, reply, cancel);
      if (cancel.aborted) return 'cancelled';
    }
    return 'end_turn';
  }

  cancel(): void {
    this.turn?.abort();
  }

  private async take(
    step: Step,
    earlier: string[],
    reply: Reply,
    cancel: AbortSignal,
  ): Promise<void> {
    switch (step.kind) {
      case 'command':
        return runCommand(step.command, { cwd: this.cwd, reply, cancel });
      case 'tools':
        return this.toolbox.run(step.calls, reply, cancel);
      case 'recall':
        if (earlier.length > 0) await reply.writeLine(earlier.join('\n'));
        return;
      case 'fail':
        throw new RequestError(FAILED_ON_REQUEST, step.reason);
    }
  }
}
