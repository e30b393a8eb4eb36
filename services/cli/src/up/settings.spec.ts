import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { checkSettings, localUrl } from './settings.js';

const shared = z.object({
  SESSIONBOXER_DATABASE_URL: z.url({ error: 'give a URL.' }),
  SESSIONBOXER_LOG_LEVEL: z.enum(['warn'], { error: 'give warn.' }).default('warn'),
});
const services = [{ config: shared }, { config: shared }];

describe('the early check of settings', () => {
  it('does not miss what set-up will provide', () => {
    expect(() => checkSettings(services, {})).not.toThrow();
  });

  it('names each bad setting once, also one that set-up could have provided', () => {
    const env = { SESSIONBOXER_DATABASE_URL: 'nowhere', SESSIONBOXER_LOG_LEVEL: 'loud' };
    expect(() => checkSettings(services, env)).toThrow(
      new Error(
        [
          'These settings need attention:',
          '  SESSIONBOXER_DATABASE_URL is not valid: give a URL.',
          '  SESSIONBOXER_LOG_LEVEL is not valid: give warn.',
        ].join('\n'),
      ),
    );
  });
});

describe('the local URL', () => {
  it.each([
    ['0.0.0.0', 'http://127.0.0.1:4000'],
    ['::', 'http://127.0.0.1:4000'],
    ['::1', 'http://[::1]:4000'],
  ])('of a listener on %s is %s', (host, url) => {
    expect(localUrl(host, 4000)).toBe(url);
  });
});
