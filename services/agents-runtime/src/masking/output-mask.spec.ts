import { create, toBinary } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { AgentOutputSchema, RecordSchema, TurnOutcome } from '@sessionboxer/contracts';
import { Secrets } from '@sessionboxer/service-kit';
import * as fc from 'fast-check';
import { stepsFor } from '../link/batch-records.js';
import { OutputMask } from './output-mask.js';

const TOKEN = 'sk-made-up-Zq81LmVx0Rt5Hy7K';
const STARS = '*'.repeat(TOKEN.length);

const output = (kind, value) => ({ case: 'output', value: { piece: { case: kind, value } } });
const text = (value) => output('text', value);
const call = (id, fields) => output('toolCall', { id, ...fields });
const END = { case: 'turnResult', value: { turnId: 'turn', outcome: TurnOutcome.DONE } };

/** Each fact is stored by another runtime, which has only the events to go on from. */
function stored(facts, values = [TOKEN]) {
  const events = [];
  for (const [index, fact] of facts.entries()) {
    const mask = new OutputMask('key', events.at(-1)?.tails ?? []);
    const records = mask.apply(new Secrets(values), [
      create(RecordSchema, { seq: index + 1, fact }),
    ]);
    events.push(...mask.withTails(stepsFor(records, 'boot', 1)).filter((step) => step.outputs));
  }
  return events;
}

function said(facts, values?) {
  return stored(facts, values)
    .flatMap(({ outputs }) => outputs)
    .map(({ piece: { value } }) => (value.id ? `<${value.id}:${value.output}>` : value));
}

describe("an agent's output", () => {
  it('is masked as if it were whole, however it is cut and whenever the runtime dies', async () => {
    const word = (minLength, maxLength) =>
      fc.string({ unit: fc.constantFrom('a', 'é'), minLength, maxLength, size: 'max' });
    await fc.assert(
      fc.property(
        fc.array(word(8, 10), { minLength: 1, maxLength: 30 }),
        fc.array(word(1, 12), { maxLength: 20, size: 'max' }),
        (values, chunks) => {
          const whole = new Secrets(values).maskText(`${chunks.join('')}.`);
          expect(said([...chunks, '.'].map(text), values).join('')).toBe(whole);
        },
      ),
    );
  });

  it('holds back no more than could begin a secret, and no event holds that', () => {
    const facts = [text('Here '), text(`it is: ${TOKEN.slice(0, -1)}`)];

    expect(said(facts)).toEqual(['Here ', 'it is: ']);
    expect(Buffer.from(toBinary(AgentOutputSchema, stored(facts).at(-1))).includes('made')).toBe(
      false,
    );
  });

  it('gives what was held back before anything else is said, and at the end of the turn', () => {
    expect(said([text('the tests'), call('a', { output: 'ok\n' }), text(' pass'), END])).toEqual([
      'the test',
      's',
      '<a:ok\n>',
      ' pas',
      's',
    ]);
    expect(said([call('a', { output: 'pass', status: 'completed' })])).toEqual(['<a:pass>']);
  });

  it('masks the rest of a secret after something else was said in between', () => {
    const [start, rest] = [TOKEN.slice(0, 3), TOKEN.slice(3)];

    expect(said([text(start), call('a', { output: 'ok' }), text(rest), END])).toEqual([
      start,
      '<a:ok>',
      STARS.slice(3),
    ]);
  });

  it('masks most of a secret whose rest never comes', () => {
    expect(said([text(TOKEN.slice(0, 20)), END])).toEqual([STARS.slice(0, 20)]);
  });

  it('is masked in plans, tool calls, warnings and errors', () => {
    const records = (value) =>
      [
        output('plan', { steps: [{ text: value }] }),
        call('a', { title: value, input: value, output: value }),
        output('warning', value),
        { case: 'startFailure', value },
        { ...END, value: { ...END.value, error: value } },
      ].map((fact) => create(RecordSchema, { seq: 1, fact }));

    expect(new OutputMask('key', []).apply(new Secrets([TOKEN]), records(TOKEN))).toEqual(
      records(STARS),
    );
  });
});
