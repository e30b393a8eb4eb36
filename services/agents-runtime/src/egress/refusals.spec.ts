import { describe, expect, it } from '@jest/globals';
import { EgressReason } from '@sessionboxer/contracts';
import { given } from '@sessionboxer/testing';
import { RefusedPlace } from '@sessionboxer/service-kit';
import { KEPT_REFUSALS, noteRefusal, refusals, REFUSALS_PER_HOUR } from './refusals.js';

const HOUR_MS = 3_600_000;
const note = (host, atMs = 0, reason = EgressReason.NOT_ALLOWED) =>
  noteRefusal(new RefusedPlace({ host, port: 443 }, reason), atMs);
const many = (count, timeOf) =>
  Array.from({ length: count }, (_, n) => note(`host-${n}`, timeOf(n)));

describe('a refusal', () => {
  it('is noted once for each place and reason', () => {
    const noted = given(refusals).after(note('a'));

    expect(noted.when(note('a', 9 * HOUR_MS))).toEqual([]);
    expect(noted.when(note('a', 0, EgressReason.NOT_PUBLIC))).toHaveLength(1);
  });

  it('is not noted past the bound of an hour, and is again later', () => {
    const spent = given(refusals).after(...many(REFUSALS_PER_HOUR, () => 0));

    expect(spent.when(note('another', HOUR_MS - 1))).toEqual([]);
    expect(spent.when(note('another', HOUR_MS))).toHaveLength(1);
  });

  it('pushes the oldest off a full list', () => {
    const { state } = given(refusals).after(...many(KEPT_REFUSALS + 1, (n) => n * HOUR_MS));

    expect([state.length, state[0].host]).toEqual([KEPT_REFUSALS, 'host-1']);
  });

  it('holds a short name without markup, whatever the box asked for', () => {
    const [{ host }] = given(refusals).when(note('*a*`'.repeat(1_000)));

    expect(host).toMatch(/^[?a]{253}$/);
  });
});

describe('a refused name that holds a secret', () => {
  it('is not repeated', () => {
    const refused = new RefusedPlace({ host: 'made-up-key', port: 80 }, EgressReason.NOT_ALLOWED);

    expect(refused.without(['Made-Up-Key']).message).toMatch(/^a-secret.invalid:80 /);
    expect(refused.without(['another-key'])).toBe(refused);
  });
});
