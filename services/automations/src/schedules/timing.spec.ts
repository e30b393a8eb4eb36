import { describe, expect, it } from '@jest/globals';
import * as fc from 'fast-check';
import { checkedTiming, nextAfter, refuseIfTooOften } from './timing.js';

const NOW = Date.parse('2027-01-15T12:00:00Z');

function runsAfter(start, count, cron, timezone) {
  let ms = Date.parse(start);
  return Array.from({ length: count }, () =>
    new Date((ms = nextAfter({ cron, timezone }, ms))).toISOString().slice(5, 16),
  );
}

describe('across a change of daylight saving', () => {
  it('a daily run keeps its local time', () => {
    expect(runsAfter('2027-03-27T00:00Z', 2, '0 9 * * *', 'Europe/Berlin')).toEqual([
      '03-27T08:00',
      '03-28T07:00',
    ]);
  });

  it('a time that the clocks skip runs an hour later', () => {
    expect(runsAfter('2027-03-13T12:00Z', 2, '30 2 * * *', 'America/New_York')).toEqual([
      '03-14T07:30',
      '03-15T06:30',
    ]);
  });

  it('a time that comes twice runs once', () => {
    expect(runsAfter('2027-11-06T12:00Z', 2, '30 1 * * *', 'America/New_York')).toEqual([
      '11-07T05:30',
      '11-08T06:30',
    ]);
  });

  it('an hourly run comes every hour', () => {
    expect(runsAfter('2027-11-07T04:30Z', 3, '0 * * * *', 'America/New_York')).toEqual([
      '11-07T05:00',
      '11-07T06:00',
      '11-07T07:00',
    ]);
    expect(runsAfter('2027-03-14T05:30Z', 3, '0 * * * *', 'America/New_York')).toEqual([
      '03-14T06:00',
      '03-14T07:00',
      '03-14T08:00',
    ]);
  });

  it('a daily run at any time comes once on each local day', async () => {
    const changes = fc.constantFrom(
      ['Europe/Berlin', '2027-03-28'],
      ['Europe/Berlin', '2027-10-31'],
      ['America/New_York', '2027-03-14'],
      ['America/New_York', '2027-11-07'],
      ['America/Havana', '2027-03-14'],
      ['America/Havana', '2027-11-07'],
      ['Australia/Lord_Howe', '2027-04-04'],
      ['Australia/Lord_Howe', '2027-10-03'],
    );
    const hours = fc.constantFrom(0, 1, 2, 3, 4, 12, 23);
    const property = fc.property(
      changes,
      hours,
      fc.constantFrom(0, 15, 30, 45, 59),
      ([timezone, day], hour, minute) => {
        const dayOf = (ms) =>
          Date.parse(new Date(ms).toLocaleDateString('en-CA', { timeZone: timezone })) / 86_400_000;
        let ms = Date.parse(day) - 2 * 86_400_000;
        const days = Array.from({ length: 5 }, () =>
          dayOf((ms = nextAfter({ cron: `${minute} ${hour} * * *`, timezone }, ms))),
        );

        expect(days.map((it) => it - days[0])).toEqual([0, 1, 2, 3, 4]);
      },
    );

    await fc.assert(property, { numRuns: 300 });
  });
});

describe('a timing', () => {
  it('is stored tidily', () => {
    expect(checkedTiming({ cron: ' 0  9 * *\tMON-THU ', timezone: 'europe/berlin ' }, NOW)).toEqual(
      { cron: '0 9 * * MON-THU', timezone: 'Europe/Berlin' },
    );
    expect(checkedTiming({ cron: '0 9 * * *', timezone: '' }, NOW).timezone).toBe('UTC');
  });

  it.each([
    '',
    'every day',
    '@daily',
    '* * * *',
    '* * * * * *',
    '61 * * * *',
    '*/0 * * * *',
    '0 0 30 2 *',
    '0 0 31 4,6 *',
    'H * * * *',
  ])('with the cron expression %j is refused with an example', (cron) => {
    expect(() => checkedTiming({ cron, timezone: 'UTC' }, NOW)).toThrow(
      /^cron: .*such as "30 9 \* \* 1-5"/,
    );
  });

  it.each(['Berlin', 'Mars/Olympus', '+02:00', 'UTC+2'])(
    'in the zone %j is refused with an example',
    (timezone) => {
      expect(() => checkedTiming({ cron: '0 9 * * *', timezone }, NOW)).toThrow(
        /^timezone: .*"Europe\/Berlin"/,
      );
    },
  );

  it.each([
    '* * * * *',
    '*/4 * * * *',
    '*/7 * * * *',
    '0,4 9 1 1 *',
    '1,58 9,10 * * *',
    '0,58 0,23 * * *',
  ])('of %j is too often for an agent', (cron) => {
    expect(() => refuseIfTooOften({ cron, timezone: 'UTC' }, NOW)).toThrow(
      'at most every 5 minutes',
    );
  });

  it.each(['*/5 * * * *', '1,58 9 * * *', '0 0 1 1 *'])('of %j is not', (cron) => {
    expect(() => refuseIfTooOften({ cron, timezone: 'UTC' }, NOW)).not.toThrow();
  });
});
