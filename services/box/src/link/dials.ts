import { constants, openSync, readdirSync, unlinkSync, watch } from 'node:fs';
import { Socket } from 'node:net';
import { Duplex } from 'node:stream';

import { notePassing } from '@sessionboxer/buffers';
import { DIAL_PREFIX, RUN_DIR } from '@sessionboxer/link';

import { hasCode, messageOf } from '../system/errors.js';
import { LINK_WINDOW_BYTES } from './link.js';

/**
 * Node's HTTP/2 reads nothing while a write of its own is pending, so two ends that both send in
 * bulk can wait for each other for ever. Taking in all that the runtime may send prevents that.
 */
const READ_AHEAD_BYTES = 2 * LINK_WINDOW_BYTES;

/** Answers each run of `DIAL_COMMAND`, also one that came before the daemon was up. */
export function answerDials(adopt: (connection: Duplex) => void): void {
  const answer = (name: string | null): void => {
    if (!name?.startsWith(DIAL_PREFIX)) return;
    try {
      unlinkSync(`${RUN_DIR}/${name}`);
      adopt(takeStreamsOf(Number(name.slice(DIAL_PREFIX.length))));
    } catch (error) {
      // The removal is reported too.
      if (!hasCode(error, 'ENOENT')) console.error(`A dial was not answered: ${messageOf(error)}`);
    }
  };
  watch(RUN_DIR, (_change, name) => answer(name));
  readdirSync(RUN_DIR).forEach(answer);
}

/** The process only keeps Docker's stream open, and ends with the connection. */
function takeStreamsOf(pid: number): Duplex {
  const open = (fd: number, access: number): number =>
    openSync(`/proc/${pid}/fd/${fd}`, access | constants.O_NONBLOCK);
  const input = new Socket({ fd: open(0, constants.O_RDONLY), writable: false });
  const output = new Socket({ fd: open(1, constants.O_WRONLY), readable: false });

  const connection = new Duplex({
    readableHighWaterMark: READ_AHEAD_BYTES,
    allowHalfOpen: false,
    read: () => input.resume(),
    write: (chunk: Buffer, _encoding, done) => output.write(chunk, done),
    destroy: (error, done) => {
      input.destroy();
      output.destroy();
      kill(pid);
      done(error);
    },
  });
  input.on('data', (chunk: Buffer) => connection.push(chunk) || input.pause());
  input.on('data', notePassing);
  input.on('end', () => connection.push(null));
  for (const end of [input, output]) end.on('error', (error) => connection.destroy(error));
  return connection;
}

function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (!hasCode(error, 'ESRCH')) throw error;
  }
}
