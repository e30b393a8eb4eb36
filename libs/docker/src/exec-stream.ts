import { Duplex, Transform, type TransformCallback } from 'node:stream';
import type Docker from 'dockerode';
import { withDeadline } from './engine.js';

const HEADER_BYTES = 8;
const STDOUT = 1;

/** Takes standard output from Docker's framing. dockerode's own has no back-pressure and no end. */
export class StdoutFilter extends Transform {
  private header = Buffer.alloc(0);
  private bodyBytesLeft = 0;
  private isStdout = false;

  override _transform(chunk: Buffer, _encoding: string, done: TransformCallback): void {
    for (let rest = chunk; rest.length > 0;) {
      const wanted = this.bodyBytesLeft || HEADER_BYTES - this.header.length;
      const piece = rest.subarray(0, wanted);
      rest = rest.subarray(wanted);
      if (this.bodyBytesLeft > 0) this.takeBody(piece);
      else this.takeHeader(piece);
    }
    done();
  }

  private takeHeader(piece: Buffer): void {
    this.header = Buffer.concat([this.header, piece]);
    if (this.header.length < HEADER_BYTES) return;
    this.isStdout = this.header[0] === STDOUT;
    this.bodyBytesLeft = this.header.readUInt32BE(4);
    this.header = Buffer.alloc(0);
  }

  private takeBody(piece: Buffer): void {
    this.bodyBytesLeft -= piece.length;
    if (this.isStdout) this.push(piece);
  }
}

async function attach(
  container: Docker.Container,
  options: Docker.ExecCreateOptions,
  isFramed: boolean,
): Promise<Duplex> {
  const exec = await withDeadline(
    container.exec({ ...options, AttachStdin: true, AttachStdout: true, AttachStderr: isFramed }),
  );
  // At the start, `Tty` makes no terminal. It only has Docker leave out its framing.
  return withDeadline(exec.start({ hijack: true, stdin: true, Tty: !isFramed }));
}

/** As `execStream`, but the socket itself, which Node's HTTP/2 works without copying each frame. */
export function execSocket(container: Docker.Container, command: string[]): Promise<Duplex> {
  return attach(container, { Cmd: command, User: '0' }, false);
}

/** Runs a command in a container. Writes go to its input, and reads come from its output. */
export async function execStream(
  container: Docker.Container,
  command: string[],
  user = '0',
): Promise<Duplex> {
  const socket = await attach(container, { Cmd: command, User: user }, true);
  const stdout = socket.pipe(new StdoutFilter());
  const stream = new Duplex({
    read: () => stdout.resume(),
    write: (chunk: Buffer, _encoding, done) => socket.write(chunk, done),
    // The socket ends itself with the command, which may be long before all has been read.
    final: (done) => (socket.writable ? socket.end(done) : done()),
    destroy: (error, done) => {
      socket.destroy();
      done(error);
    },
    allowHalfOpen: false,
  });
  stdout.on('data', (chunk: Buffer) => stream.push(chunk) || stdout.pause());
  stdout.on('end', () => stream.push(null));
  socket.on('error', (error) => stream.destroy(error));
  socket.on('close', () => socket.readableEnded || stream.destroy());
  return stream;
}
