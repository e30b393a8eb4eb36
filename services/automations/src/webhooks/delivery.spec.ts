import { create } from '@bufbuild/protobuf';
import { timestampFromMs, timestampMs } from '@bufbuild/protobuf/wkt';
import { describe, expect, it } from '@jest/globals';
import { DeliveryState, DeliveryWantedSchema } from '@sessionboxer/contracts';
import { given } from '@sessionboxer/testing';
import { delivery, endAttempt, passDeadline } from './delivery.js';

const wanted = given(delivery).after(() => [
  create(DeliveryWantedSchema, {
    delivery: { state: DeliveryState.PENDING, dueAt: timestampFromMs(0) },
  }),
]);
const whenDue = (state) => passDeadline(timestampMs(state.dueAt))(state);

describe('a delivery', () => {
  it('is attempted by one replica at a time', () => {
    expect(wanted.after(whenDue).when(passDeadline(14_999))).toEqual([]);
  });

  it.each([
    ['is refused', [whenDue, endAttempt({ status: 500 }, 0)]],
    ['is cut off by a crash', [whenDue]],
  ])('fails after eight attempts in 18 hours, if each %s', (_how, round) => {
    let scenario = wanted;
    while (scenario.state.state === DeliveryState.PENDING) scenario = scenario.after(...round);

    const { state, attempts } = scenario.state;
    expect([state, attempts.length]).toEqual([DeliveryState.FAILED, 8]);
    expect(Math.ceil(timestampMs(attempts.at(-1).at) / 3_600_000)).toBe(18);
  });

  it('ends with a 2xx, and leaves the log after a week', () => {
    const delivered = wanted.after(whenDue, endAttempt({ status: 204 }, 0));

    expect(delivered.state).toMatchObject({
      state: DeliveryState.DELIVERED,
      dueAt: timestampFromMs(7 * 86_400_000),
    });
    expect(delivered.after(whenDue).state).toBeUndefined();
  });
});
