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

/** Runs a command in a container. Writes go to its input, and reads come from its output. */
export async function execStream(
  container: Docker.Container,
  command: string[],
  user = '0',
): Promise<Duplex> {
  const exec = await withDeadline(
    container.exec({
      Cmd: command,
      User: user,
      AttachStdin: true,
      AttachStdout: true,
      AttachStderr: true,
    }),
  );
  const socket = await withDeadline(exec.start({ hijack: true, stdin: true }));
  const stdout = socket.pipe(new StdoutFilter());
  const stream = new Duplex({
    read: () => stdout.resume(),
    write: (chunk: Buffer, _encoding, done) => socket.write(chunk, done),
    // HTTP/2 writes each frame's head and body apart, which would cost a system call for each.
    writev: (writes: { chunk: Buffer }[], done) => {
      socket.cork();
      for (const write of writes)
        socket.write(write.chunk, write === writes.at(-1) ? done : undefined);
      socket.uncork();
    },
    final: (done) => socket.end(done),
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
