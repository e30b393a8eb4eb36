import { describe, expect, it } from '@jest/globals';
import { newCaller, Refusal } from '@sessionboxer/contracts';
import { CLIENT_GONE, settle, type SlowWork } from './settle.js';

const caller = newCaller('acme');
const outage = new Refusal('unavailable', 'service_unavailable', 'It is restarting.');
const signal = new AbortController().signal;
const long = { waitMs: 120_000, signal };
const brief = { waitMs: 1, signal };

/** Work whose service gives these answers in turn, and then the last one for ever. */
function answering(...answers: (string | Error)[]): SlowWork<string> {
  return {
    read: async () => {
      const answer = answers.length > 1 ? answers.shift() : answers[0];
      if (typeof answer !== 'string') throw answer;
      return answer;
    },
    isSettled: (state) => state.startsWith('done'),
  };
}

describe('a wait', () => {
  it("is not begun unless it is asked for: the command's answer stands", async () => {
    const patience = { waitMs: 0, signal };
    expect(await settle(caller, patience, answering('done'), 'queued')).toBe('queued');
  });

  it('outlasts a service that answers early and then restarts', async () => {
    const work = answering('running', outage, outage, 'done');
    expect(await settle(caller, long, work, 'queued')).toBe('done');
  });

  it('leaves it to the service to say that work which looks settled is', async () => {
    expect(await settle(caller, long, answering('done at last'), 'done')).toBe('done at last');
  });

  it('answers with the last known state if the outage outlasts it', async () => {
    expect(await settle(caller, brief, answering(outage), 'queued')).toBe('queued');
    expect(await settle(caller, brief, answering('running', outage))).toBe('running');
  });

  it('fails if it never learnt a state', async () => {
    await expect(settle(caller, brief, answering(outage))).rejects.toBe(outage);
  });

  it('fails at once on a refusal that is no outage', async () => {
    const gone = new Refusal('not_found', 'session_not_found', 'It was deleted.');
    await expect(settle(caller, long, answering(gone, 'done'), 'queued')).rejects.toBe(gone);
  });

  it('answers with the last known state when the server closes', async () => {
    const patience = { ...long, signal: AbortSignal.abort() };
    expect(await settle(caller, patience, answering(outage, 'done'), 'queued')).toBe('queued');
  });

  it('has no answer for a client that has gone', async () => {
    const patience = { ...long, signal: AbortSignal.abort(CLIENT_GONE) };
    await expect(settle(caller, patience, answering(outage), 'queued')).rejects.toBe(CLIENT_GONE);
  });
});
