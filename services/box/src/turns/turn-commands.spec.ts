import { describe, expect, it } from '@jest/globals';

import { newCommands, withOffspring } from './turn-commands.js';

const row = (pid: number, parent: number, group = pid, session = pid) => ({
  pid,
  parent,
  group,
  session,
});

const AGENT = 20;
const processes = Object.values({
  daemon: row(7, 1, 7, 1),
  adapter: row(AGENT, 7),
  program: row(21, AGENT, AGENT, AGENT),
  mcpServer: row(30, 21, AGENT, AGENT),
  itsBrowser: row(31, 30),
  earlierServer: row(40, 21),
  itsNewWorker: row(41, 40),
  detached: row(50, 1),
  command: row(60, 21),
  itsSudo: row(61, 60, 60, 60),
  underSudo: row(62, 61),
  further: row(63, 62),
});

describe("a turn's commands", () => {
  it('are neither MCP servers nor what was left in the background, nor their children', () => {
    expect(newCommands(processes, AGENT, new Set([1, AGENT, 40]))).toEqual([60]);
  });

  it('include the sessions that they opened, at any depth', () => {
    expect([...withOffspring(processes.toReversed(), [60])]).toEqual([60, 62, 63]);
  });
});
