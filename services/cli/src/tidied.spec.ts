import { describe, expect, it } from '@jest/globals';
import { tidySettings } from './tidied.js';

describe('settings from a file', () => {
  it("lose its quotes, spaces, line ends and byte order mark, and other programs' stay", () => {
    const env = {
      '\uFEFFSESSIONBOXER_PORT': '"4001"\r',
      'DOCKER_HOST ': " 'tcp://a:1'",
      OTHER: '"x"',
    };
    tidySettings(env);
    expect(env).toMatchObject({
      SESSIONBOXER_PORT: '4001',
      DOCKER_HOST: 'tcp://a:1',
      OTHER: '"x"',
    });
  });
});
