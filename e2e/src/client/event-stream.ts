import type { Api } from './api.js';
import { type Entry, entry } from './shapes.js';

interface ServerSentEvent {
  id?: string;
  data: string;
}

/** One connection to a session's server-sent events. */
export class EventStream implements Disposable {
  private constructor(
    private readonly events: AsyncGenerator<ServerSentEvent, undefined>,
    private readonly connection: AbortController,
    public lastEventId: string | undefined,
  ) {}

  static async open(api: Api, path: string, lastEventId?: string): Promise<EventStream> {
    const connection = new AbortController();
    const headers = lastEventId === undefined ? undefined : { 'last-event-id': lastEventId };
    const { status, body } = await api.fetch(path, { headers, signal: connection.signal });
    if (status !== 200 || !body) throw new Error(`GET ${path} answered ${status}.`);
    return new EventStream(
      eventsIn(body.pipeThrough(new TextDecoderStream())),
      connection,
      lastEventId,
    );
  }

  /** Reads up to and including the entry that passes the test, or to the stream's end. */
  async readUntil(isLast: (entry: Entry, count: number) => boolean): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (;;) {
      const { value } = await this.events.next();
      if (!value) return entries;
      const read = entry.parse(JSON.parse(value.data));
      entries.push(read);
      this.lastEventId = value.id;
      if (isLast(read, entries.length)) return entries;
    }
  }

  readTurn(): Promise<Entry[]> {
    return this.readUntil(({ kind }) => kind === 'turn_end');
  }

  /** Cuts the connection, with whatever is still on its way. */
  [Symbol.dispose](): void {
    this.connection.abort();
  }
}

/** By the HTML standard's rules, so that content which broke out of its field would be noticed. */
async function* eventsIn(
  chunks: AsyncIterable<string>,
): AsyncGenerator<ServerSentEvent, undefined> {
  let [unfinished, data]: [string, string[]] = ['', []];
  let id: string | undefined;
  for await (const chunk of chunks) {
    const lines = (unfinished + chunk).split(/\r\n|\n|\r(?!$)/);
    unfinished = lines.pop() ?? '';
    for (const line of lines) {
      const [, field, value = ''] = /^([^:]*):? ?(.*)$/s.exec(line) ?? [];
      if (field === 'id') id = value;
      if (field === 'data') data.push(value);
      if (line !== '' || data.length === 0) continue;
      yield { id, data: data.join('\n') };
      data = [];
    }
  }
}
