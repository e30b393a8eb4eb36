import { describe, expect, it } from '@jest/globals';
import { TurnOutcome } from '@sessionboxer/contracts';
import { given, typesOf } from '@sessionboxer/testing';
import * as fc from 'fast-check';
import {
  boxFailed,
  boxStarted,
  boxStopped,
  conversationOpened,
  daemonGreeted,
  handOverTurn,
  orderCancel,
  orderRemoval,
  orderStart,
  orderStop,
  orderTurn,
  turnFinished,
} from './box-commands.js';
import { box, taskFor } from './box.js';

const start = (run) =>
  orderStart({ run, source: { image: 'box', generation: 0, conversationId: 'from the snapshot' } });
const turn = (id) => orderTurn({ prompt: { id }, notes: [] });
const finished = (turnId) =>
  turnFinished({ turnId, outcome: TurnOutcome.DONE, reachedAgent: true });
const serving = given(box).after(start(1), daemonGreeted('boot 1'), boxStarted(1));
const inTurn = serving.after(turn('a'), handOverTurn);

describe('a box', () => {
  it('is stopped before it is started again, however quickly that is asked for', () => {
    const asked = serving.after(orderStop, start(2));

    expect(taskFor(asked.state)).toBe('stop');
    expect(asked.when(boxStarted(2))).toEqual([]);
    expect(taskFor(asked.after(boxStopped(1)).state)).toBe('serve');
  });

  it('that has failed is stopped before its next run', () => {
    expect(taskFor(serving.after(boxFailed(1, 'gone'), start(2)).state)).toBe('stop');
  });

  it('is removed whatever else was due', () => {
    expect(taskFor(inTurn.after(orderStop, orderRemoval).state)).toBe('remove');
  });

  it("resumes its own conversation, and not its snapshot's", () => {
    expect(serving.state.conversationId).toBe('from the snapshot');
    expect(serving.after(conversationOpened('own'), orderStop, start(2)).state.conversationId).toBe(
      'own',
    );
  });

  it('takes a repeated record for nothing new', () => {
    const repeats = [
      daemonGreeted('boot 1'),
      boxStarted(1),
      finished('a'),
      conversationOpened('from the snapshot'),
    ];

    expect(repeats.flatMap((command) => inTurn.after(finished('a')).when(command))).toEqual([]);
  });
});

describe('a turn', () => {
  it('fails rather than run twice when a new daemon greets', () => {
    expect(inTurn.when(daemonGreeted('boot 2'))[0]).toMatchObject({
      outcome: TurnOutcome.FAILED,
      reachedAgent: true,
    });
  });

  it('that no daemon has seen goes to the new one', () => {
    expect(typesOf(serving.after(turn('a')).when(daemonGreeted('boot 2')))).toEqual([
      'DaemonGreeted',
    ]);
  });

  it('that no daemon has seen is cancelled on the spot', () => {
    expect(serving.after(turn('a')).when(orderCancel('a'))).toMatchObject([
      { outcome: TurnOutcome.CANCELLED, reachedAgent: false },
    ]);
    expect(typesOf(inTurn.when(orderCancel('a')))).toEqual(['CancelOrdered']);
  });

  it('ends exactly once, whatever becomes of the box', async () => {
    const steps = [
      (state, n) => (state.turn ? () => [] : turn(`${n}`)),
      () => handOverTurn,
      (state) => orderCancel(state.turn?.prompt.id ?? 'none'),
      (state) => finished(state.turn?.prompt.id ?? 'none'),
      (_state, n) => daemonGreeted(`boot ${n}`),
      (state) => boxFailed(state.run, 'gone'),
      () => orderStop,
      (state) => start(state.run + 1),
      (state) => (state.runToStop ? boxStopped(state.runToStop) : () => []),
    ];
    await fc.assert(
      fc.property(fc.array(fc.constantFrom(...steps), { maxLength: 50, size: 'max' }), (chosen) => {
        let scenario = serving;
        const [ordered, ended] = [[], []];
        [...chosen, steps[6], steps[8]].forEach((step, n) => {
          if (step === steps[0] && !scenario.state.turn) ordered.push(`${n}`);
          const events = scenario.when(step(scenario.state, n));
          ended.push(
            ...events
              .filter(({ $typeName }) => $typeName.endsWith('TurnEnded'))
              .map(({ messageId }) => messageId),
          );
          scenario = scenario.after(() => events);
        });
        expect(ended).toEqual(ordered);
      }),
    );
  });
});
