import {
  create,
  type DescMessage,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from '@bufbuild/protobuf';

/** A frame is its body's length, as a big-endian integer of this size, and then the body. */
const PREFIX_BYTES = 4;

export function encodeFrame<Schema extends DescMessage>(
  schema: Schema,
  init: MessageInitShape<Schema>,
): Uint8Array {
  const body = toBinary(schema, create(schema, init));
  const frame = new Uint8Array(PREFIX_BYTES + body.length);
  new DataView(frame.buffer).setUint32(0, body.length);
  frame.set(body, PREFIX_BYTES);
  return frame;
}

/**
 * Yields the messages of a stream of frames, copying each byte once. Throws if a frame's body is
 * announced as larger than `maxBytes`, does not decode, or is cut off by the end of the stream.
 */
export async function* readFrames<Schema extends DescMessage>(
  schema: Schema,
  source: AsyncIterable<Uint8Array>,
  maxBytes: number,
): AsyncGenerator<MessageShape<Schema>, void, undefined> {
  const prefix = new Uint8Array(PREFIX_BYTES);
  let part = prefix;
  let filledBytes = 0;

  for await (const chunk of source) {
    let offset = 0;
    // An empty body is complete without another byte.
    while (offset < chunk.length || part.length === 0) {
      const piece = chunk.subarray(offset, offset + part.length - filledBytes);
      part.set(piece, filledBytes);
      offset += piece.length;
      filledBytes += piece.length;
      if (filledBytes < part.length) break;

      filledBytes = 0;
      if (part === prefix) {
        part = new Uint8Array(announcedBytes(prefix, maxBytes));
      } else {
        yield fromBinary(schema, part);
        part = prefix;
      }
    }
  }
  if (part !== prefix || filledBytes > 0) {
    throw new Error('The stream ended in the middle of a frame.');
  }
}

function announcedBytes(prefix: Uint8Array, maxBytes: number): number {
  const bytes = new DataView(prefix.buffer).getUint32(0);
  if (bytes > maxBytes) {
    throw new Error(`A frame of ${bytes} bytes is over the limit of ${maxBytes}.`);
  }
  return bytes;
}
