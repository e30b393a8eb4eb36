import { create, toBinary } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { AgentOutputSchema, RecordSchema, TurnOutcome } from '@sessionboxer/contracts';
import * as fc from 'fast-check';
import { BoxFault } from '../box/box-fault.js';
import { stepsFor } from './batch-records.js';

const output = (kind, value) => ({ case: 'output', value: { piece: { case: kind, value } } });
const stepsOf = (...facts) =>
  stepsFor(
    facts.map((fact, index) => create(RecordSchema, { seq: index + 1, fact })),
    'boot',
    1,
  );
const piecesOf = (event) => event.outputs.map(({ piece }) => piece.value);
const question = (fields) => ({
  case: 'report',
  value: { news: { case: 'question', value: { id: crypto.randomUUID(), kind: 1, ...fields } } },
});

describe('a batch of records', () => {
  it('joins adjacent text of one kind, and says how far it reaches', () => {
    const [event] = stepsOf(
      output('text', 'a'),
      output('text', 'b'),
      output('thought', 'c'),
      output('text', 'd'),
    );

    expect(piecesOf(event)).toEqual(['ab', 'c', 'd']);
    expect(event).toMatchObject({ bootId: 'boot', throughRecord: 4 });
  });

  it("keeps a turn's end between the output before and after it", () => {
    const end = { case: 'turnResult', value: { turnId: 'a', outcome: TurnOutcome.DONE } };

    expect(
      stepsOf(output('text', 'a'), end, output('text', 'b')).map((step) => typeof step),
    ).toEqual(['object', 'function', 'object']);
  });

  it.each([
    { case: 'turnResult', value: { turnId: 'a', outcome: TurnOutcome.CUT_SHORT } },
    { case: 'turnResult', value: { turnId: 'a', outcome: 99 } },
    { case: 'conversationOpened', value: 'x'.repeat(201) },
  ])('fails the box for what no sound daemon sends: $case', (fact) => {
    expect(stepsOf(fact)[0]).toBeInstanceOf(BoxFault);
  });

  it('drops usage that is not a number', () => {
    expect(stepsOf({ case: 'usage', value: { contextUsedTokens: NaN } })[0].usage).toBeUndefined();
  });

  it('adds up the costs within an event', () => {
    const usage = (addedCostUsd) => ({ case: 'usage', value: { addedCostUsd } });
    const [event] = stepsOf(usage(1), usage(undefined), usage(-5), usage(2));
    expect(event.usage.addedCostUsd).toBe(3);
  });

  it('ends an event with a report, so that a question keeps its place among the words', () => {
    const steps = stepsOf(output('text', 'before'), question({}), output('text', 'after'));
    expect(steps.map((step) => [piecesOf(step), step.report?.news.case])).toEqual([
      [['before'], 'question'],
      [['after'], undefined],
    ]);
  });

  it.each([
    { id: 'x' },
    { kind: 9 },
    { fields: [{ type: 99 }] },
    { fields: [{ type: 1, min: NaN }] },
  ])('fails the box for a question with %j', (fault) => {
    expect(stepsOf(question(fault)).at(-1)).toBeInstanceOf(BoxFault);
  });

  it('loses no text, and makes no event that Kafka would refuse', async () => {
    const text = fc
      .tuple(fc.constantFrom('a', '\0', '€'), fc.nat(40_000))
      .map(([unit, count]) => unit.repeat(count));
    await fc.assert(
      fc.property(fc.array(text, { maxLength: 60, size: 'max' }), (texts) => {
        const events = stepsOf(...texts.map((value) => output('text', value)));

        expect(events.flatMap(piecesOf).join('') === texts.join('')).toBe(true);
        for (const event of events)
          expect(toBinary(AgentOutputSchema, event).length).toBeLessThan(900_000);
      }),
      { numRuns: 30 },
    );
  });
});
