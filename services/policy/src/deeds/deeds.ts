import { create } from '@bufbuild/protobuf';
import { Inject, Injectable } from '@nestjs/common';
import {
  ActionBegunSchema,
  AgentTools,
  type Attempted,
  AttemptedSchema,
  type Caller,
  type Deed,
  DeedAllowedSchema,
  DeedRefusedSchema,
  GrantSchema,
  isFinalRefusal,
  type Session,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { CONFIG, onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Actions } from '../actions/actions.js';
import type { PolicyConfig } from '../config.js';
import { askerOf, recordDecision } from '../decisions.js';
import { speakingSession } from '../speaking-session.js';
import { cardFor } from './card.js';
import { type Case, judge, targetOf, type Verdict } from './judge.js';
import { perform } from './perform.js';

/** The one way by which an agent reaches beyond its own box. */
@Injectable()
export class Deeds {
  constructor(
    private readonly store: EventStore,
    private readonly services: Services,
    private readonly actions: Actions,
    @Inject(CONFIG) private readonly config: PolicyConfig,
  ) {}

  async attempt(caller: Caller, deed: Deed): Promise<Attempted> {
    const about = { deed: deed.kind.case };
    try {
      const facts = await this.gather(caller, deed);
      const verdict = judge(facts);
      if (deed.kind.case !== 'wait') {
        const why = `It needs ${AgentTools[verdict.needs]}, and is at hop ${verdict.doer.hop}.`;
        await recordDecision(this.store, caller, create(DeedAllowedSchema, { ...about, why }));
      }
      return await this.follow(facts, verdict);
    } catch (error) {
      if (isFinalRefusal(error))
        await recordDecision(
          this.store,
          caller,
          create(DeedRefusedSchema, { ...about, why: error.message }),
        );
      throw error;
    }
  }

  private async gather(caller: Caller, deed: Deed): Promise<Case> {
    const sessionId = targetOf(deed);
    const [speaker, target, settings] = await Promise.all([
      speakingSession(this.services, caller),
      sessionId === undefined
        ? undefined
        : this.services.sessions.getSession({ sessionId }, onBehalfOf(caller)),
      this.services.settings.getSettings({}, onBehalfOf(caller)),
    ]);
    return { caller, deed: waking(deed, target), speaker, target, settings };
  }

  private async follow(facts: Case, verdict: Verdict): Promise<Attempted> {
    const { doer, needs, asksPerson, place } = verdict;
    const deed = withGrant(facts, verdict);
    if (!place) {
      const value = await perform(this.services, doer, deed);
      return create(AttemptedSchema, { outcome: { case: 'result', value } });
    }
    const expiresAtMs = Date.now() + this.config.SESSIONBOXER_APPROVAL_SECONDS * 1_000;
    const approval = asksPerson
      ? await cardFor(this.services, { ...facts, deed }, expiresAtMs)
      : undefined;
    const begun = create(ActionBegunSchema, { deed, caller: doer, needs, approval });
    return this.actions.begin(begun, place, facts.settings);
  }
}

/** Any message wakes a session that is asleep, so it is judged as one that does. */
function waking(deed: Deed, target: Session | undefined): Deed {
  if (deed.kind.case !== 'message' || !target?.asleep) return deed;
  return { ...deed, kind: { case: 'message', value: { ...deed.kind.value, wake: true } } };
}

/** A schedule keeps the terms on which it was allowed, so that its runs are no way around them. */
function withGrant({ caller, deed, target }: Case, { doer, needs, asksPerson }: Verdict): Deed {
  if (deed.kind.case !== 'schedule') return deed;
  const grant = create(GrantSchema, {
    sessionId: askerOf(caller),
    hop: doer.hop,
    needs,
    unasked: !target && !asksPerson,
  });
  return { ...deed, kind: { case: 'schedule', value: { ...deed.kind.value, grant } } };
}
