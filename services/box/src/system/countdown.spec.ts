import { afterEach, beforeEach, describe, expect, it, jest } from '@jest/globals';

import { Countdown } from './countdown.js';

beforeEach(() => void jest.useFakeTimers());
afterEach(() => void jest.useRealTimers());

describe('a countdown', () => {
  it('expires once, a full limit after its last restart', () => {
    const expire = jest.fn();
    const countdown = new Countdown(1000, expire);
    jest.advanceTimersByTime(900);
    countdown.restart();
    jest.advanceTimersByTime(900);
    expect(expire).not.toHaveBeenCalled();
    jest.advanceTimersByTime(5000);
    expect(expire).toHaveBeenCalledTimes(1);
  });

  it('is not moved by a jump of the clock', () => {
    const expire = jest.fn();
    new Countdown(1000, expire);
    jest.setSystemTime(Date.now() + 3_600_000);
    jest.advanceTimersByTime(900);
    expect(expire).not.toHaveBeenCalled();
  });

  it('does not count the time in which it is suspended', () => {
    const expire = jest.fn();
    let isSuspended = true;
    new Countdown(1000, expire, () => isSuspended);
    jest.advanceTimersByTime(5000);
    isSuspended = false;
    jest.advanceTimersByTime(900);
    expect(expire).not.toHaveBeenCalled();
    jest.advanceTimersByTime(100);
    expect(expire).toHaveBeenCalled();
  });
});
