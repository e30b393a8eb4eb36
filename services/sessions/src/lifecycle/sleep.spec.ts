import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { ActorKind, ProfileSchema, PromptSchema, When } from '@sessionboxer/contracts';
import { given, typesOf } from '@sessionboxer/testing';
import { pauseQueue, resumeQueue } from '../queue/queue.js';
import { stopIfOverfull } from '../quotas/quotas.js';
import { withConsequences } from '../session/run-on-session.js';
import { session } from '../session/session.js';
import { sendMessage } from '../turns/turns.js';
import { boxMeasured, boxStarted, createSession, resumeSession, stopSession } from './lifecycle.js';
import { fallAsleep, refuseUnannouncedWaking } from './sleep.js';

const run = (...commands) => withConsequences(0, ...commands);
const send = (when) => run(sendMessage(create(PromptSchema, { id: 'm' }), when));
const up = (idleSeconds) =>
  given(session).after(
    run(createSession(create(ProfileSchema, { idleSeconds }))),
    run(boxStarted(1)),
  );
const asleep = up(60).after(run(fallAsleep));

describe('an idle box', () => {
  it('is stopped without a pause, but not in a turn, and not without the setting', () => {
    expect(asleep.state).toMatchObject({ box: 'stopping', asleep: true, paused: false });
    expect(up(60).after(send(When.NOW)).when(fallAsleep)).toEqual([]);
    expect(up(0).when(fallAsleep)).toEqual([]);
  });

  it('wakes for whatever would play, and not for what a pause holds', () => {
    const held = asleep.after(run(pauseQueue), send(When.QUEUE));

    expect(typesOf(asleep.when(send(When.QUEUE)))).toContain('SessionResumed');
    expect(held.state.asleep).toBe(true);
    expect(typesOf(held.when(run(resumeQueue)))).toContain('SessionResumed');
  });

  it('stays stopped once a person has stopped it, and is not woken by an agent without a place', () => {
    const agent = { kind: ActorKind.SESSION, sessionId: 'peer' };

    expect(() => asleep.after(run(stopSession)).when(send(When.NOW))).toThrow('Resume it first');
    expect(() => asleep.when(refuseUnannouncedWaking(agent))).toThrow('Send it again');
  });
});

describe('a box with a disk limit', () => {
  const measured = (bytes) =>
    run(boxMeasured(bytes), stopIfOverfull({ quotas: { boxDiskBytes: 1_000 } }));

  it('is stopped past it, and once resumed may grow by a hundredth, however slowly', () => {
    const resumed = up(0).after(
      measured(1_000),
      measured(1_200),
      run(resumeSession),
      run(boxStarted(2)),
    );

    expect(up(0).after(measured(1_001)).state.error).toContain('may write');
    expect(resumed.after(measured(1_205), measured(1_210)).state.box).toBe('up');
    expect(resumed.after(measured(1_205), measured(1_210), measured(1_215)).state.box).toBe(
      'stopping',
    );
  });
});
