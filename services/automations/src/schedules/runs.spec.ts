import { create } from '@bufbuild/protobuf';
import { timestampDate } from '@bufbuild/protobuf/wkt';
import { describe, expect, it } from '@jest/globals';
import {
  AgentCreate,
  AgentTools,
  GrantSchema,
  RunStatus,
  SchedulePlanSchema,
} from '@sessionboxer/contracts';
import { given } from '@sessionboxer/testing';
import { changePlan, createSchedule, followPolicy, takeOver } from './commands.js';
import { beginDueRun, beginExtraRun, endRun } from './runs.js';
import { schedule } from './schedule.js';

const at = (time) => Date.parse(`2027-01-15T${time}Z`);
const clock = (timestamp) => timestamp && timestampDate(timestamp).toISOString().slice(11, 16);
const hourly = (plan = {}, grant?) =>
  given(schedule).after(
    createSchedule(
      {
        id: 's',
        plan: create(SchedulePlanSchema, { name: 'Hourly', cron: '0 * * * *', ...plan }),
        grant: grant && create(GrantSchema, grant),
      },
      at('08:30'),
    ),
  );

/** What one sweep records, and when the next run is then due. */
function sweptAt(scenario, time) {
  const [{ run } = {}, { nextRunAt } = {}] = scenario.when(beginDueRun('r', at(time)));
  return run && [RunStatus[run.status], clock(run.dueAt), clock(nextRunAt)];
}

describe('a run', () => {
  it.each([
    ['08:59:59', false, undefined],
    ['09:00:00', false, ['STARTING', '09:00', '10:00']],
    ['09:05:00', false, ['STARTING', '09:00', '10:00']],
    ['09:05:01', false, ['SKIPPED', '09:00', '10:00']],
    ['12:30:00', false, ['SKIPPED', '09:00', '13:00']],
    ['12:30:00', true, ['STARTING', '09:00', '13:00']],
    ['12:02:00', true, ['SKIPPED', '09:00', '12:00']],
  ])(
    'that is due at 9:00 and found at %s, with catchUp %s, gives %j',
    (time, catchUp, expected) => {
      expect(sweptAt(hourly({ catchUp }), time)).toEqual(expected);
    },
  );

  it('begins once, and the next only when it has ended', () => {
    const begun = hourly().after(beginDueRun('first', at('09:00')));
    const ended = begun.after(endRun('first', { status: RunStatus.STARTED }));

    expect(sweptAt(begun, '10:00')).toBeUndefined();
    expect(sweptAt(ended, '09:01')).toBeUndefined();
    expect(sweptAt(ended, '10:00')).toEqual(['STARTING', '10:00', '11:00']);
    expect(ended.when(endRun('first', { status: RunStatus.FAILED }))).toEqual([]);
  });

  it('is not lost to a change of name, nor made up for after a pause', () => {
    const renamed = hourly().after(changePlan({ name: 'Other' }, at('09:00:01')));
    const resumed = hourly({ catchUp: true }).after(
      changePlan({ paused: true }, at('08:40')),
      changePlan({ paused: false }, at('11:10')),
    );

    expect(clock(renamed.state.view.nextRunAt)).toBe('09:00');
    expect(clock(resumed.state.view.nextRunAt)).toBe('12:00');
  });
});

describe("an agent's schedule", () => {
  const owner = (agentTools, agentCreate = AgentCreate.ALLOW) =>
    followPolicy({ agentTools, agentCreate }, at('08:40'));

  it('is suspended while the policy is too narrow for it', () => {
    const suspended = hourly({}, { needs: AgentTools.ALL }).after(owner(AgentTools.SESSION));

    expect(sweptAt(suspended, '09:00')).toBeUndefined();
    expect(() => suspended.when(beginExtraRun('r', at('09:00')))).toThrow(/suspended.*"session"/);
    expect(sweptAt(suspended.after(owner(AgentTools.ALL)), '09:00')).toEqual([
      'STARTING',
      '09:00',
      '10:00',
    ]);
    expect(hourly({}, { needs: AgentTools.SESSION }).when(owner(AgentTools.SESSION))).toEqual([]);
  });

  it('that creates sessions is suspended when its session has to ask, unless a person has allowed it', () => {
    const asking = owner(AgentTools.ALL, AgentCreate.ASK);

    expect(
      hourly({}, { needs: AgentTools.ALL, unasked: true }).after(asking).state.view.suspension,
    ).toMatch(/has to ask/);
    expect(hourly({}, { needs: AgentTools.ALL }).when(asking)).toEqual([]);
  });

  it("keeps an agent's least interval until a person rewrites its task", () => {
    const [own, everyMinute] = [
      hourly({}, { needs: AgentTools.ALL }),
      changePlan({ cron: '* * * * *' }, at('08:40')),
    ];

    expect(() => own.when(everyMinute)).toThrow('at most every 5 minutes');
    expect(
      own.after(takeOver({}, undefined, at('08:40')), everyMinute).state.view.grant,
    ).toBeUndefined();
  });
});
