import { describe, expect, it } from '@jest/globals';
import { Refusal } from '@sessionboxer/contracts';
import { errorCodes } from 'fastify';
import { problemOf } from './problem.js';

describe('a problem document', () => {
  it.each([
    ['invalid', 400],
    ['unauthenticated', 401],
    ['forbidden', 403],
    ['not_found', 404],
    ['conflict', 409],
    ['unavailable', 503],
  ] as const)('gives a refusal of the kind %s the status %i', (kind, status) => {
    expect(problemOf(new Refusal(kind, 'some_code', 'Do this.'))).toEqual({
      type: 'about:blank',
      title: expect.any(String),
      status,
      code: 'some_code',
      detail: 'Do this.',
    });
  });

  it.each([
    Refusal.invalidField('title', 'give one line.'),
    new Refusal('conflict', 'taken', 'give one line.', 'title'),
  ])('names the field once in the detail, whether or not the service did: $code', (refusal) => {
    expect(problemOf(refusal)).toMatchObject({
      detail: 'title: give one line.',
      errors: [{ field: 'title', message: 'give one line.' }],
    });
  });

  it("puts Fastify's refusals in our words", () => {
    expect(problemOf(new errorCodes.FST_ERR_CTP_BODY_TOO_LARGE())).toMatchObject({
      status: 413,
      code: 'body_too_large',
    });
  });

  it('reports a database that is down as an outage', () => {
    expect(problemOf({ code: 'ECONNREFUSED' }).status).toBe(503);
  });

  it('tells nothing of an error that nobody expected', () => {
    const problem = problemOf(new Error('column "secret" does not exist'));
    expect(problem.status).toBe(500);
    expect(JSON.stringify(problem)).not.toContain('secret');
  });
});
