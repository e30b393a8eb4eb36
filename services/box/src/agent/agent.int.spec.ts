import { readFileSync } from 'node:fs';

import { afterEach, describe, expect, it } from '@jest/globals';
import { TurnOutcome } from '@sessionboxer/contracts';
import { KIT } from '@sessionboxer/link';

import { TestBox } from '../testing/test-box.js';

const source = readFileSync(new URL('../testing/scripted-agent.mjs', import.meta.url), 'utf8');
const agent = { command: KIT.node, args: ['--input-type=module', '--eval', source] };

afterEach(() => TestBox.removeAll());

const newsOf = ({ link }: TestBox) =>
  link.records.flatMap(({ fact }) => (fact.case === 'report' ? [fact.value.news] : []));

async function expectToRecover(box: TestBox): Promise<void> {
  const next = await box.play('strange');
  expect(next).toMatchObject({ text: 'fine', warnings: [], result: { outcome: TurnOutcome.DONE } });
}

describe('an agent', () => {
  it('gets its mode, model and options, and changed ones at the next turn', async () => {
    const box = await TestBox.ready({ agent: { ...agent, mode: 'bypass', model: 'large' } });
    const settings = async (): Promise<unknown> => JSON.parse((await box.play('settings')).text);
    expect(await settings()).toEqual({ mode: 'bypass', model: 'large', effort: 'low' });

    box.order({ agent: { ...agent, options: { effort: 'high' } } });
    expect(await settings()).toEqual({ model: 'small', effort: 'high' });
  });

  it('is not told the mode that it starts in, unless another model may have changed that', async () => {
    const box = await TestBox.ready({ agent: { ...agent, mode: 'usual' } });
    const toldMode = async () => JSON.parse((await box.play('settings')).text).mode;
    expect(await toldMode()).toBeUndefined();

    box.order({ agent: { ...agent, mode: 'usual', model: 'large' } });
    expect(await toldMode()).toBe('usual');
  });

  it('fails the turn with the choices when it refuses a model or lacks an option', async () => {
    const box = await TestBox.ready({ agent });
    box.order({ agent: { ...agent, model: 'huge' } });
    expect((await box.play('settings')).result).toMatchObject({
      outcome: TurnOutcome.FAILED,
      reachedAgent: false,
      error: expect.stringMatching(/model 'huge'.*Choose one of: small, large\./),
    });

    box.order({ agent: { ...agent, options: { speed: 'high' } } });
    expect((await box.play('settings')).result.error).toContain('Choose one of: model, effort.');

    box.order({ agent });
    await expectToRecover(box);
  });

  it('fails the start with its last words when it cannot run', async () => {
    const box = await TestBox.create();
    expect(await box.boot({ agent: { command: 'no-such-agent' } })).toEqual({
      case: 'startFailure',
      value: expect.stringMatching(/code 127.*no-such-agent: not found.*then try again/s),
    });
    expect((await box.play('hello')).result).toMatchObject({ outcome: TurnOutcome.FAILED });
  });

  it('gets the briefing first and when it changes, and notes always, as context', async () => {
    const box = await TestBox.ready({ agent });
    const blocks = async (briefing: string): Promise<unknown> =>
      JSON.parse((await box.play('blocks', { briefing, notes: ['note'] })).text);
    const context = (text: string): unknown => ({
      type: 'text',
      text,
      _meta: { 'sessionboxer/context': true },
    });
    const message = { type: 'text', text: 'blocks' };

    expect(await blocks('one')).toEqual([context('one'), context('note'), message]);
    expect(await blocks('one')).toEqual([context('note'), message]);
    expect(await blocks('two')).toEqual([context('two'), context('note'), message]);
  });

  it('gets a slash command alone, and its context with the next message, also after a restart', async () => {
    const box = await TestBox.ready({ agent });
    const texts = async (message: string, notes: string[]): Promise<string[]> =>
      JSON.parse((await box.play(message, { briefing: 'brief', notes })).text).map(
        ({ text }) => text,
      );

    expect(await texts('/blocks', ['note'])).toEqual(['/blocks']);
    await box.reboot();
    expect(await texts('blocks', [])).toEqual(['brief', 'note', 'blocks']);
    expect(await texts('blocks', [])).toEqual(['blocks']);
  });

  it('is not restarted to be given the model that it chose itself', async () => {
    const box = await TestBox.ready({ agent });
    const { text: pid } = await box.play('upgrade');
    expect(newsOf(box)).toContainEqual({
      case: 'chosen',
      value: expect.objectContaining({ model: 'large', options: {} }),
    });

    box.order({ agent: { ...agent, model: 'large' } });
    expect((await box.play('pid')).text).toBe(pid);
    box.order({ agent });
    expect(JSON.parse((await box.play('settings')).text).model).toBe('small');
  });

  it('is not silent while it waits for an answer, and may withdraw its question', async () => {
    const box = await TestBox.ready({ agent, silenceLimitMs: 1000 });
    expect((await box.play('question')).result.outcome).toBe(TurnOutcome.DONE);
    const [asked, withdrawn] = newsOf(box).slice(-2);
    expect(asked).toMatchObject({ case: 'question', value: { text: 'Well?' } });
    expect(withdrawn).toEqual({ case: 'withdrawn', value: asked.value.id });
  });

  it('has its question declined at once while it writes a handoff', async () => {
    const box = await TestBox.ready({ agent });
    expect((await box.play('question', { handoff: true })).text).toBe('decline');
    expect(newsOf(box).map((news) => news.case)).toEqual(['options']);
  });

  it('is given the permission that it asks for', async () => {
    const box = await TestBox.ready({ agent });
    expect((await box.play('permission')).text).toBe('allow_once');
  });

  it("fails the turn with a provider's refusal, which is not shown as an answer", async () => {
    const box = await TestBox.ready({ agent });
    expect(await box.play('overloaded')).toMatchObject({
      pieces: [],
      result: { outcome: TurnOutcome.FAILED, error: 'API Error: 529 Overloaded' },
    });
  });

  it('keeps its output when it dies, and comes back without a replay', async () => {
    const box = await TestBox.ready({ agent });
    expect(await box.play('crash')).toMatchObject({
      text: 'last words',
      result: { outcome: TurnOutcome.FAILED, error: expect.stringMatching(/code 3.*out of luck/s) },
    });
    await expectToRecover(box);
  });

  it('is said to have run out of memory when it has', async () => {
    const box = await TestBox.create({ memoryMb: 256 });
    await box.boot({ agent });
    expect((await box.play('hog')).result.error).toContain('ran out of memory');
    await expectToRecover(box);
  });

  it('is stopped when it passes the silence limit', async () => {
    const box = await TestBox.ready({ agent, silenceLimitMs: 500 });
    expect((await box.play('hang')).result).toMatchObject({
      outcome: TurnOutcome.FAILED,
      error: expect.stringContaining('silent for 0.5 s'),
    });
    box.order({ silenceLimitMs: 60_000 });
    await expectToRecover(box);
  });

  it('is killed when it ignores a cancel', async () => {
    const box = await TestBox.ready({ agent });
    const turn = box.begin('hang');
    await box.heard('hanging');
    box.order({ turn: { ...turn, cancel: true } });
    expect((await box.ending(turn)).result).toMatchObject({
      outcome: TurnOutcome.CANCELLED,
      reachedAgent: true,
    });
    await expectToRecover(box);
  });

  it('fails the turn with a message of over 64 MB', async () => {
    const box = await TestBox.ready({ agent });
    expect((await box.play('overlong')).result.error).toContain('over 64 MB');
    await expectToRecover(box);
  });
});
