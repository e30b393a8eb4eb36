import { describe, expect, it } from '@jest/globals';
import { given } from '@sessionboxer/testing';
import {
  boxFailed,
  boxStarted,
  boxStopped,
  containerCreated,
  containerDiscarded,
  conversationOpened,
  orderStart,
  orderStop,
} from './box-commands.js';
import { box, generationsOf, taskFor } from './box.js';

const start = (run, generation, conversationId?) =>
  orderStart({ run, source: { image: 'box', generation, conversationId } });
const stopped = given(box).after(
  start(1, 0),
  containerCreated(0, { user: 'agent' }),
  boxStarted(1),
  conversationOpened('later'),
  orderStop,
  boxStopped(1),
);
const trying = stopped.after(start(2, 2, 'earlier'), containerCreated(2, { user: 'other' }));

describe('a new generation of a box', () => {
  it("gets a container of its own, and only its source's conversation", () => {
    expect(stopped.after(start(2, 2)).state).toMatchObject({
      generation: 2,
      hasContainer: false,
      conversationId: undefined,
    });
    expect(trying.state.conversationId).toBe('earlier');
  });

  it('gives up the old container only once it has started', () => {
    expect(trying.state.discarded).toEqual([]);
    expect(trying.after(boxFailed(2, 'no')).state.discarded).toEqual([]);
    expect(trying.after(boxStarted(2)).state.discarded).toEqual([0]);
  });

  it('is itself given up for the old one, which is then as it was', () => {
    expect(trying.after(boxFailed(2, 'no'), start(3, 0), boxStarted(3)).state).toMatchObject({
      generation: 0,
      hasContainer: true,
      defaults: { user: 'agent' },
      conversationId: 'later',
      discarded: [2],
    });
  });

  it('leaves no container behind, also if the box is stopped or removed at once', () => {
    const left = trying.after(boxStarted(2), orderStop, boxStopped(2));

    expect(taskFor(left.state)).toBe('discard');
    expect(taskFor(left.after(containerDiscarded(0)).state)).toBe('none');
    expect([trying, left].map(({ state }) => generationsOf(state))).toEqual([
      [2, 0],
      [2, 0],
    ]);
  });
});
