import { AGENT_LIMITS, messageOf, Refusal } from '@sessionboxer/contracts';
import { type CronExpression, CronExpressionParser } from 'cron-parser';
import { WallClock } from './wall-clock.js';

export interface Timing {
  readonly cron: string;
  readonly timezone: string;
}

const CRON_ADVICE =
  'Give five fields (minute, hour, day of month, month, day of week), such as "30 9 * * 1-5" for 9:30 on weekdays.';

/** As it is stored. */
export function checkedTiming(given: Timing, nowMs: number): Timing {
  const fields = given.cron.trim().split(/\s+/);
  const timing = { cron: fields.join(' '), timezone: checkedZone(given.timezone.trim() || 'UTC') };
  if (fields.length !== 5)
    throw Refusal.invalidField('cron', `it has ${fields.length} fields. ${CRON_ADVICE}`);
  // The parser would draw another time at each reading.
  if (/(^|[ ,])H/.test(timing.cron))
    throw Refusal.invalidField('cron', `"H" is not known. ${CRON_ADVICE}`);
  try {
    nextAfter(timing, nowMs);
  } catch (error) {
    throw Refusal.invalidField(
      'cron',
      `it names no time that will come (${messageOf(error)}). ${CRON_ADVICE}`,
    );
  }
  return timing;
}

/**
 * The parser only walks the wall clock, since it loses its way where clocks change by half an hour.
 * Near a change the wall's order is not time's, so all that could come sooner is looked at.
 */
export function nextAfter({ cron, timezone }: Timing, ms: number): number {
  const clock = new WallClock(timezone);
  const times = parse(cron, ms + Math.min(...clock.offsetsAround(ms)));
  const isHourly = new Set(times.fields.hour.values).size === 24;
  for (let next = Infinity; ;) {
    const wallMs = times.next().getTime();
    const instants = clock.instantsOf(wallMs).slice(0, isHourly ? 2 : 1);
    next = Math.min(next, ...instants.filter((instant) => instant > ms));
    if (wallMs - Math.max(...clock.offsetsAround(wallMs)) >= next) return next;
  }
}

export function refuseIfTooOften(timing: Timing, nowMs: number): void {
  const { hour, minute } = parse(timing.cron, nowMs).fields;
  const ofDay = hour.values.flatMap((h) => minute.values.map((m) => h * 60 + m));
  const following = [...ofDay.slice(1), (ofDay[0] ?? 0) + 24 * 60];
  const least = AGENT_LIMITS.scheduleMinutes;
  if (ofDay.some((time, index) => (following[index] ?? 0) - time < least)) {
    throw Refusal.invalidField(
      'cron',
      `an agent's schedule runs at most every ${least} minutes, as "*/${least} * * * *" does.`,
    );
  }
}

function parse(cron: string, wallMs: number): CronExpression {
  return CronExpressionParser.parse(cron, { tz: 'UTC', currentDate: new Date(wallMs) });
}

function checkedZone(name: string): string {
  try {
    const known = new Intl.DateTimeFormat('en', { timeZone: name }).resolvedOptions().timeZone;
    // An offset knows nothing of daylight saving, and Intl may prefer a zone's former name.
    if (/^[a-z]/i.test(name)) return known.toLowerCase() === name.toLowerCase() ? known : name;
  } catch {
    // Refused below.
  }
  throw Refusal.invalidField(
    'timezone',
    'give the IANA name of a time zone, such as "Europe/Berlin" or "UTC".',
  );
}
