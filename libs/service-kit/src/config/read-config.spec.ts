import { describe, expect, it } from '@jest/globals';
import { commonConfig } from './common-config.js';
import { readConfig } from './read-config.js';
import { wholeNumber } from './settings.js';

const schema = commonConfig.extend({ LIMIT: wholeNumber(1, 10).default(5) });
const sound = {
  SESSIONBOXER_DATABASE_URL: 'postgres://localhost/boxes',
  SESSIONBOXER_INSTALLATION: 'test',
  SESSIONBOXER_INTERNAL_TOKEN: 'x'.repeat(32),
};

describe('settings', () => {
  it('may have stray spaces, and count as unset when blank', () => {
    const env = { ...sound, SESSIONBOXER_KAFKA_BROKERS: ' One:9092, [::1]:9093,\r\n', LIMIT: ' ' };

    expect(readConfig(schema, env)).toMatchObject({
      SESSIONBOXER_KAFKA_BROKERS: [
        { host: 'one', port: 9092 },
        { host: '::1', port: 9093 },
      ],
      LIMIT: 5,
    });
  });

  it('are all reported at once, each with what to give and without its value', () => {
    const env = {
      SESSIONBOXER_INSTALLATION: 'test',
      SESSIONBOXER_INTERNAL_TOKEN: 'short',
      SESSIONBOXER_POLICY_ADDRESS: 'host:99999',
      LIMIT: '1.5',
    };

    expect(() => readConfig(schema, env)).toThrow(
      expect.objectContaining({
        message: [
          'These settings need attention:',
          '  SESSIONBOXER_DATABASE_URL is not set: give a URL such as postgres://user:password@localhost/sessionboxer.',
          '  SESSIONBOXER_INTERNAL_TOKEN is not valid: give 32 or more characters, such as the output of `openssl rand -hex 24`.',
          '  SESSIONBOXER_POLICY_ADDRESS is not valid: give a host and a port, such as git.example.com:443.',
          '  LIMIT is not valid: give a whole number from 1 to 10.',
        ].join('\n'),
      }),
    );
  });
});
