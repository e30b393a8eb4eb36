import { create } from '@bufbuild/protobuf';
import {
  AgentCreate,
  agentIdOf,
  AgentTools,
  isAlive,
  type Profile,
  Refusal,
  type SendMessageRequest,
  type Session,
  type SessionRef,
  SessionSchema,
  SessionStatus,
} from '@sessionboxer/contracts';
import { callerOf } from '@sessionboxer/service-kit';

interface CallOptions {
  readonly headers: Record<string, string>;
}

/** Where the next command breaks off: before it has had its effect, or after. */
export type Fault = 'lost request' | 'lost answer' | 'crash before' | 'crash after' | 'refusal';

/** What `policy` relies on of the sessions service, with faults that can be ordered. */
export class ModelSessions {
  readonly all = new Map<string, Session>();
  readonly faults: Fault[] = [];
  /** Called at the moment when an agent has made a session alive. */
  onAlive: (session: Session, isNew: boolean) => void = () => undefined;
  private readonly done = new Set<string>();

  get aliveChildren(): { sessionId: string; parentId: string }[] {
    return [...this.all.values()].filter(isAlive).flatMap(({ id, profile }) => {
      const parentId = agentIdOf(profile?.createdBy);
      return parentId === undefined ? [] : { sessionId: id, parentId };
    });
  }

  add(
    id: string,
    fields: Partial<Pick<Profile, 'createdBy' | 'agentCreate'>> = {},
    hop = 0,
  ): Session {
    const profile = { agentTools: AgentTools.ALL, agentCreate: AgentCreate.ASK, ...fields };
    const session = create(SessionSchema, { id, status: SessionStatus.IDLE, profile, hop });
    this.all.set(id, session);
    return session;
  }

  readonly getSession = ({ sessionId }: Pick<SessionRef, 'sessionId'>): Promise<Session> =>
    Promise.try(() => structuredClone(this.find(sessionId)));

  readonly createSession = (_request: unknown, options: CallOptions): Promise<Session> => {
    const { requestId, actor, hop } = callerOf({ requestHeader: new Headers(options.headers) });
    return this.once(requestId, requestId, () => {
      const { agentCreate } = this.find(actor?.sessionId ?? '').profile ?? {};
      this.onAlive(this.add(requestId, { createdBy: actor, agentCreate }, hop), true);
    });
  };

  readonly sendMessage = (
    { sessionId, wake }: SendMessageRequest,
    options: CallOptions,
  ): Promise<Session> => {
    const { requestId, hop } = callerOf({ requestHeader: new Headers(options.headers) });
    return this.once(requestId, sessionId, () => {
      const target = this.find(sessionId);
      const wasAlive = isAlive(target);
      if (!wasAlive && !wake) throw new Refusal('conflict', 'session_stopped', 'It is stopped.');
      Object.assign(target, { hop, status: SessionStatus.IDLE });
      if (!wasAlive) this.onAlive(target, false);
    });
  };

  private async once(requestId: string, sessionId: string, effect: () => void): Promise<Session> {
    const fault = this.done.has(requestId) ? undefined : this.faults.shift();
    const outage = new Refusal('unavailable', 'service_unavailable', 'No answer.');
    if (fault === 'refusal') throw new Refusal('conflict', 'credential_missing', 'No token.');
    if (fault === 'lost request') throw outage;
    if (fault === 'crash before') throw new Error('Crashed.');
    if (!this.done.has(requestId)) effect();
    this.done.add(requestId);
    if (fault === 'lost answer') throw outage;
    if (fault === 'crash after') throw new Error('Crashed.');
    return this.getSession({ sessionId });
  }

  private find(id: string): Session {
    const session = this.all.get(id);
    if (!session) throw new Refusal('not_found', 'session_not_found', 'There is no such session.');
    return session;
  }
}
