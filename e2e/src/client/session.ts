import { eventually } from '@sessionboxer/testing';
import { type Api, WAIT } from './api.js';
import { EventStream } from './event-stream.js';
import * as shapes from './shapes.js';
import type { Entry, Message, Queue, SessionView, Snapshot } from './shapes.js';

export type ReadySnapshot = Snapshot & { image: string };

export class Session {
  readonly path: string;

  constructor(
    readonly api: Api,
    readonly id: string,
  ) {
    this.path = `/v1/sessions/${id}`;
  }

  static of(api: Api, answer: unknown): Session {
    return new Session(api, shapes.session.parse(answer).id);
  }

  static started(api: Api, answer: unknown): Session {
    const { id, status, error } = shapes.session.parse(answer);
    if (status === 'idle' || status === 'running') return new Session(api, id);
    throw new Error(`The session did not start. It is ${status}. ${error ?? ''}`);
  }

  async view(): Promise<SessionView> {
    return shapes.session.parse(await this.api.call('GET', this.path));
  }

  /** The session, as soon as it has that status. */
  reaches(status: SessionView['status']): Promise<SessionView> {
    return eventually(async () => {
      const view = await this.view();
      if (view.status === status) return view;
      throw new Error(`The session is ${view.status}, not ${status}. ${view.error ?? ''}`);
    });
  }

  async change(change: object): Promise<SessionView> {
    return shapes.session.parse(await this.api.call('PATCH', this.path, change));
  }

  stop(): Promise<SessionView> {
    return this.act('stop');
  }

  resume(): Promise<SessionView> {
    return this.act('resume');
  }

  cancel(): Promise<SessionView> {
    return this.act('cancel');
  }

  async delete(): Promise<void> {
    await this.api.call('DELETE', this.path);
  }

  /** Does not wait for the turn. */
  async send(text: string, when?: 'now' | 'queue' | 'interrupt'): Promise<Message> {
    return shapes.message.parse(
      await this.api.call('POST', `${this.path}/messages`, { text, when }),
    );
  }

  async message({ id }: { id: string }): Promise<Message> {
    return shapes.message.parse(await this.api.call('GET', `${this.path}/messages/${id}`));
  }

  /** The message, once its turn has ended. */
  async settled({ id }: { id: string }): Promise<Message> {
    return shapes.message.parse(
      await this.api.call('GET', `${this.path}/messages/${id}`, undefined, WAIT),
    );
  }

  /** Plays a turn, however it ends. */
  async play(text: string): Promise<Message> {
    return shapes.message.parse(
      await this.api.call('POST', `${this.path}/messages`, { text }, WAIT),
    );
  }

  /** Plays a turn that must succeed, and returns the reply without its last line break. */
  async ask(...lines: string[]): Promise<string> {
    const { state, reply, error } = await this.play(lines.join('\n'));
    if (state !== 'done') throw new Error(`The turn is ${state}, not done. ${error ?? ''}`);
    return (reply ?? '').replace(/\n$/, '');
  }

  /** Waits until the message's reply holds that text. */
  async hasSaid(message: Message, text: string): Promise<void> {
    await eventually(async () => {
      const { state, reply, error } = await this.message(message);
      if (!reply?.includes(text))
        throw new Error(`The turn is ${state}, without "${text}": ${error ?? reply ?? ''}`);
    });
  }

  async queue(): Promise<Queue> {
    return shapes.queue.parse(await this.api.call('GET', `${this.path}/queue`));
  }

  async setQueue(action: 'pause' | 'resume'): Promise<Queue> {
    return shapes.queue.parse(await this.api.call('POST', `${this.path}/queue/${action}`));
  }

  async changeQueued(
    { id }: Message,
    change: { text?: string; position?: number },
  ): Promise<Queue> {
    return shapes.queue.parse(await this.api.call('PATCH', `${this.path}/queue/${id}`, change));
  }

  async drop({ id }: Message): Promise<Queue> {
    return shapes.queue.parse(await this.api.call('DELETE', `${this.path}/queue/${id}`));
  }

  transcript(): Promise<Entry[]> {
    return this.api.list(`${this.path}/transcript`, shapes.entry);
  }

  events(lastEventId?: string): Promise<EventStream> {
    return EventStream.open(this.api, `${this.path}/events`, lastEventId);
  }

  /** Takes a snapshot, which must succeed. */
  async snapshot(): Promise<ReadySnapshot> {
    return this.ready(await this.api.call('POST', `${this.path}/snapshots`, undefined, WAIT));
  }

  snapshots(): Promise<Snapshot[]> {
    return this.api.list(`${this.path}/snapshots`, shapes.snapshot);
  }

  /** Waits for a snapshot that is being taken, and which must succeed. */
  async taken({ id }: { id: string }): Promise<ReadySnapshot> {
    return this.ready(await this.api.call('GET', `/v1/snapshots/${id}`, undefined, WAIT));
  }

  /** A fork whose box is up. */
  async fork(request: object = {}): Promise<Session> {
    return Session.started(
      this.api,
      await this.api.call('POST', `${this.path}/forks`, request, WAIT),
    );
  }

  private async act(action: string): Promise<SessionView> {
    return shapes.session.parse(
      await this.api.call('POST', `${this.path}/${action}`, undefined, WAIT),
    );
  }

  /** A large one takes longer than one request may wait. */
  private async ready(answer: unknown): Promise<ReadySnapshot> {
    const snapshot = shapes.snapshot.parse(answer);
    if (snapshot.state === 'pending') return this.taken(snapshot);
    if (snapshot.image) return { ...snapshot, image: snapshot.image };
    throw new Error(`The snapshot is ${snapshot.state}, not ready. ${snapshot.error ?? ''}`);
  }
}
