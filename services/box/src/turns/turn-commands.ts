import { setTimeout as delay } from 'node:timers/promises';

import {
  listProcesses,
  listProcessIds,
  type ProcessRow,
  signalProcess,
} from '../system/processes.js';

const POLL_MS = 25;
const POLLS_PER_SIGNAL = 40;

/**
 * An agent runs each command in a process session of its own, while its MCP servers stay in the
 * agent's. The agent is an adapter and the program below it: what a server further down starts,
 * such as a browser, is no command.
 */
export function newCommands(
  processes: readonly ProcessRow[],
  agentPid: number | undefined,
  earlier: ReadonlySet<number>,
): number[] {
  const programs = processes.filter(
    ({ parent, group }) => parent === agentPid && group === agentPid,
  );
  const agent = new Set([agentPid, ...programs.map(({ pid }) => pid)]);
  return processes
    .filter(({ pid, parent, session }) => pid === session && agent.has(parent) && !earlier.has(pid))
    .map(({ session }) => session);
}

/** With the sessions that those have opened since, as `sudo` does. */
export function withOffspring(
  processes: readonly ProcessRow[],
  sessions: Iterable<number>,
): Set<number> {
  const sessionOf = new Map(processes.map(({ pid, session }) => [pid, session]));
  const all = new Set(sessions);
  for (const known of all) {
    for (const { parent, session } of processes) {
      if (sessionOf.get(parent) === known) all.add(session);
    }
  }
  return all;
}

/** The commands that an agent starts in one turn. Make it before the prompt is sent. */
export class TurnCommands {
  private readonly earlier = new Set(listProcessIds());
  private sessions = new Set<number>();

  constructor(private readonly agentPid: number | undefined) {}

  /** Once the agent is dead, nothing says any more whose they were. */
  note(): void {
    const processes = listProcesses();
    const found = newCommands(processes, this.agentPid, this.earlier);
    this.sessions = withOffspring(processes, [...this.sessions, ...found]);
  }

  /** SIGTERM comes first, so that a program such as git can remove its lock. */
  async end(): Promise<void> {
    for (const signal of ['SIGTERM', 'SIGKILL'] as const) {
      this.note();
      for (const { pid } of this.running()) signalProcess(pid, signal);
      for (let poll = 0; poll < POLLS_PER_SIGNAL; poll++) {
        if (this.running().length === 0) return;
        await delay(POLL_MS);
      }
    }
  }

  private running(): ProcessRow[] {
    return listProcesses().filter(({ session }) => this.sessions.has(session));
  }
}
