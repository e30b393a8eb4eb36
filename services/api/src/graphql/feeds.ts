import { type Caller, Refusal } from '@sessionboxer/contracts';
import type { Services } from '@sessionboxer/service-kit';
import { checkAccess } from '../auth/access.js';
import { followNews, type News } from '../news/follow-news.js';
import { type EntryView, presentEntry } from '../transcript/entry.view.js';
import { followTranscript, watchOf } from '../transcript/follow-transcript.js';

/** What one request can subscribe to. Each throws at its end: a plain end would say that no more is to come. */
export class Feeds {
  constructor(
    private readonly services: Services,
    private readonly caller: Caller,
    private readonly signal: AbortSignal,
  ) {}

  async *transcript(sessionId: string, after: number): AsyncGenerator<EntryView> {
    const { services, caller, signal } = this;
    checkAccess('viewer', caller);
    const watch = watchOf(services, caller, sessionId, signal);
    for await (const entries of followTranscript(watch, after, signal))
      yield* entries.map(presentEntry);
    throw cutOff('Subscribe again, with the last seq as "after".');
  }

  async *news(): AsyncGenerator<News> {
    checkAccess('viewer', this.caller);
    for await (const news of followNews(this.services, this.caller, this.signal)) yield* news;
    throw cutOff('Subscribe again.');
  }
}

function cutOff(remedy: string): Refusal {
  return new Refusal('unavailable', 'stream_ended', `The stream was cut off. ${remedy}`);
}
