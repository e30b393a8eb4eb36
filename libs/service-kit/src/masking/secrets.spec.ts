import { create, toJson } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { OrdersSchema } from '@sessionboxer/contracts';
import * as fc from 'fast-check';
import { createLogger } from '../logging.js';
import { learnSecrets } from './known-secrets.js';
import { changeStrings } from './mask-message.js';
import { Secrets } from './secrets.js';

const TOKEN = 'made-up-Zq81LmVx0Rt5Hy7K';
const stars = (text: string): string => '*'.repeat(Buffer.byteLength(text));

describe('known secrets', () => {
  it('are masked exactly where they stand, also where they overlap', async () => {
    const word = (minLength, maxLength) =>
      fc.string({ unit: fc.constantFrom('a', 'b'), minLength, maxLength, size: 'max' });
    await fc.assert(
      fc.property(
        fc.array(word(8, 90), { minLength: 1 }),
        fc.array(fc.tuple(word(0, 30), fc.nat())),
        (values, parts) => {
          const text = parts.map(([filler, n]) => filler + values[n % values.length]).join('');
          const wanted = [...text];
          for (const value of values) {
            for (let at = text.indexOf(value); at >= 0; at = text.indexOf(value, at + 1))
              wanted.fill('*', at, at + value.length);
          }
          expect(new Secrets(values).maskText(text)).toBe(wanted.join(''));
        },
      ),
    );
  });

  it('are masked as JSON, URLs and HTML spell them, at the same length in bytes', () => {
    const value = 'pä"ss/wo&rd\n2';
    const spellings = [
      value,
      JSON.stringify(value).slice(1, -1),
      encodeURIComponent(value),
      value.replace('&', '&amp;'),
    ];

    expect(new Secrets([value]).maskText(spellings.join(' é '))).toBe(
      spellings.map(stars).join(' é '),
    );
  });

  it('are masked where a text was cut short within one, unless too little is left to tell', () => {
    const secrets = new Secrets([TOKEN]);

    expect(secrets.maskText(`a ${TOKEN.slice(0, 20)}…`)).toBe(`a ${'*'.repeat(20)}…`);
    expect(secrets.maskText('it was made…')).toBe('it was made…');
  });

  it('leave out what is too short to be told from chance', () => {
    expect(new Secrets(['1', 'seven77', '', '**********']).isEmpty).toBe(true);
  });

  it("are masked in a message's strings at any depth", () => {
    const orders = (text) =>
      create(OrdersSchema, {
        env: { A: text },
        repos: [{ url: text }],
        turn: { notes: ['b', text] },
      });
    const masked = orders(TOKEN);
    changeStrings(OrdersSchema, masked, (text) => new Secrets([TOKEN]).maskText(text));

    expect(toJson(OrdersSchema, masked)).toEqual(toJson(OrdersSchema, orders(stars(TOKEN))));
  });

  it('are masked in the logs, whichever tenant they belong to', () => {
    const lines: string[] = [];
    const quoted = 'made-up "pass" word';
    learnSecrets('one', { values: [TOKEN] });
    learnSecrets('another', { values: [quoted] });
    createLogger('test', 'info', { write: (line) => lines.push(line) }).warn(
      { err: new Error(`Refused ${TOKEN}`) },
      quoted,
    );

    expect(lines.join()).not.toContain('made-up');
    expect(JSON.parse(lines[0]).err.message).toBe(`Refused ${stars(TOKEN)}`);
  });
});
