import { describe, expect, it } from '@jest/globals';
import { AgentTools, LIMITS, When } from '@sessionboxer/contracts';
import * as fc from 'fast-check';
import type { z } from 'zod';
import { newMessage } from '../messages/message.inputs.js';
import { problemOf } from '../problems/problem.js';
import { newSession } from '../sessions/session.inputs.js';
import { settingsChange } from '../settings/settings.inputs.js';
import { transcriptQuery } from '../transcript/transcript.inputs.js';
import { checkedId } from './ids.js';
import { checked } from './invalid-input.js';
import { BODY_LIMIT_BYTES, parseBody } from './json-body.js';

function faultyFields(schema: z.ZodType, value: unknown): string[] | undefined {
  try {
    checked(schema, value, 'body');
    return [];
  } catch (error) {
    return problemOf(error).errors?.map(({ field }) => field);
  }
}

describe('input', () => {
  it('names every field at fault, unknown and nested ones too', () => {
    const body = {
      repos: [{ url: 'https://example.com/a', branch: 'main' }],
      agentTools: 'some',
      promt: '',
    };
    expect(faultyFields(newSession, body)).toEqual([
      'agent',
      'repos.0.branch',
      'agentTools',
      'promt',
    ]);
  });

  it('names the body itself if it is no object', () => {
    expect(faultyFields(newSession, null)).toEqual(['body']);
  });

  it('drops no key silently', () => {
    const body = '{"agent": "shell", "options": {"__proto__": "x"}, "constructor": 1}';
    expect(faultyFields(newSession, JSON.parse(body))).toEqual(['options', 'constructor']);
  });

  it('keeps its answer short, however much is wrong', () => {
    const junk = Array.from({ length: 1_000 }, (_, index) => [`${index}`.padEnd(500, 'x'), 0]);
    expect(faultyFields(newSession, Object.fromEntries(junk))?.join('').length).toBeLessThanOrEqual(
      2_000,
    );
    expect(faultyFields(newSession, { agent: 'shell', repos: junk })).toEqual(['repos']);
  });

  it('accepts any JSON or names a field', async () => {
    const bodies = fc.dictionary(fc.constantFrom(...Object.keys(newSession.shape)), fc.jsonValue());
    await fc.assert(fc.property(bodies, (body) => faultyFields(newSession, body) !== undefined));
  });

  it("turns words into the services' values", () => {
    expect(newMessage.parse({ text: 'a\0' })).toEqual({ text: 'a\0', when: When.NOW });
    expect(settingsChange.parse({ agentTools: 'off' })).toEqual({ agentTools: AgentTools.OFF });
  });

  it('counts a length in UTF-16 code units', () => {
    const longest = '😀'.repeat(LIMITS.messageLength / 2);
    expect(faultyFields(newMessage, { text: longest })).toEqual([]);
    expect(faultyFields(newMessage, { text: `${longest}!` })).toEqual(['text']);
  });

  it.each([-1, 1.5, 2 ** 32, 1e30, '3'])('refuses %p as a count', (snapshotKeep) => {
    expect(faultyFields(settingsChange, { snapshotKeep })).toEqual(['snapshotKeep']);
  });

  it.each(['', '0', '1001', '1e2', '0x10', ['1', '2']])('refuses %p as a page size', (limit) => {
    expect(faultyFields(transcriptQuery, { limit })).toEqual(['limit']);
  });
});

describe('an id', () => {
  it('is passed on in lower case', () => {
    const id = '0b9f6c1e-52d4-4c3a-9e57-7d1f0a8b2c64';
    expect(checkedId('session', id.toUpperCase())).toBe(id);
  });

  it('is not found unless it is a UUID', () => {
    const notFound = expect.objectContaining({ kind: 'not_found', code: 'snapshot_not_found' });
    expect(() => checkedId('snapshot', '1')).toThrow(notFound);
  });
});

describe('a body', () => {
  it('may be empty, whatever its type', () => {
    expect(parseBody('application/json', Buffer.alloc(0))).toBeUndefined();
    expect(parseBody('text/plain', Buffer.alloc(0))).toBeUndefined();
  });

  it('must otherwise say that it is JSON', () => {
    expect(() => parseBody('text/plain', Buffer.from('{}'))).toThrow('Unsupported Media Type');
  });

  it('must be UTF-8', () => {
    expect(() => parseBody('application/json', Buffer.of(0x22, 0xff, 0x22))).toThrow('UTF-8');
  });

  it('is never quoted in an error', () => {
    expect(() => parseBody('application/json', Buffer.from('{"token": made-up}'))).toThrow(
      /^send valid JSON in UTF-8\.$/,
    );
  });

  it('has room for the longest message with every character escaped', () => {
    const body = JSON.stringify({ text: '\0'.repeat(LIMITS.messageLength), when: 'interrupt' });
    expect(Buffer.byteLength(body)).toBeLessThan(BODY_LIMIT_BYTES);
  });
});
