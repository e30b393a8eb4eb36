import { spawn } from 'node:child_process';
import { addAbortListener } from 'node:events';
import { constants } from 'node:os';
import { StringDecoder } from 'node:string_decoder';

import { describeExit, type Exit, exitOf, signalGroup } from '../system/child.js';
import { messageOf } from '../system/errors.js';
import { OutputPipe } from '../system/output-pipe.js';
import type { Reply } from './reply.js';

/** As in a shell, which reports a death by signal as this plus the signal's number. */
const SIGNAL_EXIT_BASE = 128;

/** Runs a command and streams its output, stdout and stderr in the order they were written. */
export async function runCommand(
  command: string,
  { cwd, reply, cancel }: { cwd: string; reply: Reply; cancel: AbortSignal },
): Promise<void> {
  const output = new OutputPipe();
  const exited = start(command, cwd, output.writeFd, cancel);

  const decoder = new StringDecoder();
  for await (const chunk of output.readUntil(exited)) await reply.write(decoder.write(chunk));
  await reply.write(decoder.end());

  const exit = await exited;
  if (cancel.aborted) return;
  if (exit.kind === 'unstarted') return reply.writeLine(`error: sh ${describeExit(exit)}`);
  const code =
    exit.kind === 'exited' ? exit.code : SIGNAL_EXIT_BASE + constants.signals[exit.signal];
  if (code !== 0) await reply.writeLine(`exit ${code}`);
}

async function start(
  command: string,
  cwd: string,
  outputFd: number,
  cancel: AbortSignal,
): Promise<Exit> {
  try {
    const child = spawn('/bin/sh', ['-c', command], {
      cwd,
      stdio: ['ignore', outputFd, outputFd],
      detached: true,
    });
    const cancellation = addAbortListener(cancel, () => signalGroup(child, 'SIGKILL'));
    return await exitOf(child).finally(() => cancellation[Symbol.dispose]());
  } catch (error) {
    // A command that is too long, or holds a NUL, is refused before there is a process.
    return { kind: 'unstarted', reason: messageOf(error) };
  }
}
