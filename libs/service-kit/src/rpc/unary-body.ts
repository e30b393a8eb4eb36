// Unary calls speak the Connect protocol on bare HTTP/2 streams. Connect's own client and adapter
// pass each through web streams and linked signals, which takes longer than most handlers do.
import type { Http2Stream, IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http2';
import type { DescMethod } from '@bufbuild/protobuf';
import { Code, ConnectError } from '@connectrpc/connect';

export const UNARY_TYPE = 'application/proto';
/** Our answers say all in their message. */
export const NO_HEADERS = new Headers();

/**
 * A stream that is cancelled ends as a whole one does, and less than a message may be valid
 * protobuf. Content-Length would show that too, but a wrong one closes the whole connection.
 */
const SIZE_HEADER = 'message-bytes';

export function pathOf({ parent, name }: DescMethod): string {
  return `/${parent.typeName}/${name}`;
}

export function headersOfBody(body: Uint8Array, type = UNARY_TYPE): OutgoingHttpHeaders {
  return { 'content-type': type, [SIZE_HEADER]: body.length };
}

export function cutOff(): ConnectError {
  return new ConnectError('The message was cut off.', Code.Canceled);
}

export function readBody(stream: Http2Stream, headers: IncomingHttpHeaders): Promise<Buffer> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    stream.on('data', (chunk: Buffer) => chunks.push(chunk));
    stream.once('end', () => {
      const body = Buffer.concat(chunks);
      if (Number(headers[SIZE_HEADER] ?? body.length) === body.length) resolve(body);
      else reject(cutOff());
    });
    stream.once('close', () => {
      if (!stream.readableEnded) reject(cutOff());
    });
  });
}

export function webHeadersOf(headers: IncomingHttpHeaders): Headers {
  const given = new Headers();
  for (const [name, value] of Object.entries(headers))
    if (!name.startsWith(':')) given.set(name, String(value));
  return given;
}
