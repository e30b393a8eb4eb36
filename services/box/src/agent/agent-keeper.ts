import { addAbortListener } from 'node:events';
import { isDeepStrictEqual } from 'node:util';

import type { AgentLaunch, Answer, Orders } from '@sessionboxer/contracts';

import type { Journal } from '../link/journal.js';
import type { Machine } from '../machine/machine.js';
import { Countdown } from '../system/countdown.js';
import { unlessAborted } from '../system/waiting.js';
import { agentFolder } from '../workspace/repositories.js';
import { describeAgentError, needsCredential } from './agent-error.js';
import { AgentProcess } from './agent-process.js';
import { openConversation } from './conversation.js';

const MAX_START_SECONDS = 120;

export interface OpenAgent {
  readonly process: AgentProcess;
  readonly conversationId: string;
}

interface Setup {
  launch: AgentLaunch;
  env: Orders['env'];
}

/** Keeps one agent running as the orders describe it, and replaces it when it no longer is. */
export class AgentKeeper {
  private process: AgentProcess | undefined;
  private open: (OpenAgent & { setup: Setup; wantedId: string | undefined }) | undefined;

  constructor(
    private readonly journal: Journal,
    private readonly machine: Machine,
  ) {}

  async provide(
    { agent: launch, env, repos }: Orders,
    wantedId: string | undefined,
    cancel?: AbortSignal,
  ): Promise<OpenAgent> {
    if (!launch) throw new Error('The orders name no agent.');
    const { machine } = this;
    const isPrepared = machine.ready().then(() => machine.settled());
    await unlessAborted(isPrepared, cancel);
    cancel?.throwIfAborted();
    // The agent may have changed these by itself, so its offer says whether it has them.
    const setup = { launch: { ...launch, model: undefined, options: {} }, env };
    if (
      this.open?.process.isUsable &&
      isDeepStrictEqual(this.open.setup, setup) &&
      this.open.process.offer.isSetTo(launch) &&
      [this.open.wantedId, this.open.conversationId].includes(wantedId)
    ) {
      return this.open;
    }

    await this.stop();
    const cwd = await agentFolder(machine, repos);
    const start = await machine.toRunAgent(launch, { cwd, env }, cancel);
    const process = new AgentProcess(start, machine, this.journal);
    this.process = process;

    const cancellation = cancel && addAbortListener(cancel, () => void process.stop());
    const limit = new Countdown(MAX_START_SECONDS * 1000, () => {
      void process.stop(`The agent did not answer within ${MAX_START_SECONDS} s of its start.`);
    });
    try {
      await process.connect();
      const opening = { launch, env, site: machine.site, cwd, wantedId };
      const [conversationId, savedCost] = await Promise.all([
        openConversation(process, opening),
        wantedId === undefined ? 0 : machine.costSavedByClaude(wantedId),
      ]);
      if (conversationId === wantedId) process.cost.startFrom(savedCost);
      this.open = { process, conversationId, setup, wantedId };
      return this.open;
    } catch (error) {
      await process.stop();
      const suspect = needsCredential(error)
        ? 'its credential'
        : "the session's agent, model and options";
      throw new Error(
        `${describeAgentError(error)}\nThe agent could not start. Check ${suspect}, then try again.`,
        { cause: error },
      );
    } finally {
      limit.cancel();
      cancellation?.[Symbol.dispose]();
    }
  }

  deliver(answers: readonly Answer[]): void {
    for (const answer of answers) this.process?.questions.settle(answer);
  }

  async stop(): Promise<void> {
    await this.process?.stop();
  }
}
