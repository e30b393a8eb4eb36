import { EventSourceParserStream } from 'eventsource-parser/stream';
import type { Entry, News } from './shapes.js';

/** A broken connection ends it like a closed one. */
export async function* eventsIn<Data>(
  body: ReadableStream<Uint8Array<ArrayBuffer>> | null,
  isData: (value: object) => value is Data & object,
): AsyncGenerator<Data> {
  if (!body) return;
  const reader = body
    .pipeThrough(new TextDecoderStream())
    .pipeThrough(new EventSourceParserStream())
    .getReader();
  try {
    for (;;) {
      const event = await reader.read().catch(() => undefined);
      if (!event || event.done) return;
      const data: unknown = JSON.parse(event.value.data);
      if (typeof data === 'object' && data !== null && isData(data)) yield data;
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

export function isEntry(value: object): value is Entry {
  return 'seq' in value && 'kind' in value;
}

export function isNews(value: object): value is News {
  return 'id' in value && 'kind' in value;
}
