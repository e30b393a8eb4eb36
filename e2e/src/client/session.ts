import { bodyOf, type Shapes } from '@sessionboxer/sdk';
import { eventually } from '@sessionboxer/testing';
import { answerOf, type Api, WAIT } from './api.js';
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

  view(): Promise<SessionView> {
    return answerOf(shapes.session, this.api.typed.GET('/v1/sessions/{id}', this.own));
  }

  /** The session, as soon as it has that status. */
  reaches(status: SessionView['status']): Promise<SessionView> {
    return eventually(async () => {
      const view = await this.view();
      if (view.status === status) return view;
      throw new Error(`The session is ${view.status}, not ${status}. ${view.error ?? ''}`);
    });
  }

  change(body: Shapes['SessionChange']): Promise<SessionView> {
    return answerOf(
      shapes.session,
      this.api.typed.PATCH('/v1/sessions/{id}', { ...this.own, body }),
    );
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
    await this.api.typed.DELETE('/v1/sessions/{id}', this.own);
  }

  /** Does not wait for the turn. */
  async send(text: string, when?: 'now' | 'queue' | 'interrupt'): Promise<Message> {
    return shapes.message.parse(await this.api.sdk.send(this.id, { text, when }));
  }

  message({ id }: { id: string }): Promise<Message> {
    return answerOf(
      shapes.message,
      this.api.typed.GET('/v1/sessions/{id}/messages/{messageId}', this.about(id)),
    );
  }

  /** The message, once its turn has ended. */
  async settled(message: { id: string }): Promise<Message> {
    return shapes.message.parse(await this.api.sdk.settledMessage(this.id, message));
  }

  /** Plays a turn, however it ends. */
  play(text: string): Promise<Message> {
    const request = { ...this.own, body: { text }, headers: WAIT };
    return answerOf(shapes.message, this.api.typed.POST('/v1/sessions/{id}/messages', request));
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

  queue(): Promise<Queue> {
    return answerOf(shapes.queue, this.api.typed.GET('/v1/sessions/{id}/queue', this.own));
  }

  setQueue(action: 'pause' | 'resume'): Promise<Queue> {
    return answerOf(
      shapes.queue,
      this.api.typed.POST(`/v1/sessions/{id}/queue/${action}`, this.own),
    );
  }

  changeQueued({ id }: Message, body: Shapes['QueuedChange']): Promise<Queue> {
    return answerOf(
      shapes.queue,
      this.api.typed.PATCH('/v1/sessions/{id}/queue/{messageId}', { ...this.about(id), body }),
    );
  }

  drop({ id }: Message): Promise<Queue> {
    return answerOf(
      shapes.queue,
      this.api.typed.DELETE('/v1/sessions/{id}/queue/{messageId}', this.about(id)),
    );
  }

  transcript(): Promise<Entry[]> {
    return this.api.list(`${this.path}/transcript`, shapes.entry);
  }

  events(lastEventId?: string): Promise<EventStream> {
    return EventStream.open(this.api, `${this.path}/events`, lastEventId);
  }

  /** Takes a snapshot, which must succeed. */
  async snapshot(): Promise<ReadySnapshot> {
    return this.ready(
      await bodyOf(
        this.api.typed.POST('/v1/sessions/{id}/snapshots', { ...this.own, headers: WAIT }),
      ),
    );
  }

  snapshots(): Promise<Snapshot[]> {
    return this.api.list(`${this.path}/snapshots`, shapes.snapshot);
  }

  /** Waits for a snapshot that is being taken, and which must succeed. */
  async taken(snapshot: { id: string }): Promise<ReadySnapshot> {
    return this.ready(await this.api.sdk.settledSnapshot(snapshot));
  }

  /** A fork whose box is up. */
  async fork(body: Shapes['NewFork'] = {}): Promise<Session> {
    const call = this.api.typed.POST('/v1/sessions/{id}/forks', {
      ...this.own,
      body,
      headers: WAIT,
    });
    return Session.started(this.api, await bodyOf(call));
  }

  private act(action: 'stop' | 'resume' | 'cancel'): Promise<SessionView> {
    return answerOf(
      shapes.session,
      this.api.typed.POST(`/v1/sessions/{id}/${action}`, { ...this.own, body: {}, headers: WAIT }),
    );
  }

  private get own(): { params: { path: { id: string } } } {
    return { params: { path: { id: this.id } } };
  }

  private about(messageId: string): { params: { path: { id: string; messageId: string } } } {
    return { params: { path: { id: this.id, messageId } } };
  }

  /** A large one takes longer than one request may wait. */
  private async ready(answer: unknown): Promise<ReadySnapshot> {
    const snapshot = shapes.snapshot.parse(answer);
    if (snapshot.state === 'pending') return this.taken(snapshot);
    if (snapshot.image) return { ...snapshot, image: snapshot.image };
    throw new Error(`The snapshot is ${snapshot.state}, not ready. ${snapshot.error ?? ''}`);
  }
}
