import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { Program } from './harness/program.js';
import { Stack } from './harness/stack.js';

describe('sessionboxer serve', () => {
  let stack: Stack;
  beforeAll(async () => {
    stack = await Stack.prepare();
  });
  afterAll(() => stack.dispose());

  it.each([
    ['api', { SESSIONBOXER_PORT: 'eighty', SESSIONBOXER_INTERNAL_TOKEN: 'too-short-a-token' }],
    ['tenants', { SESSIONBOXER_MASTER_KEY: 'not-32-bytes', SESSIONBOXER_ADMIN_KEY: '' }],
    ['sessions', { SESSIONBOXER_DATABASE_URL: 'mysql://user:hunter2@localhost/sessionboxer' }],
    ['snapshots', { SESSIONBOXER_REDIS_URL: '', SESSIONBOXER_INSTALLATION: 'Not A Name' }],
    [
      'agents-runtime',
      { SESSIONBOXER_BOX_MEMORY_MB: 'lots', SESSIONBOXER_ALLOW_PRIVATE: 'no-port' },
    ],
    ['mcp-gateway', { SESSIONBOXER_KAFKA_BROKERS: '' }],
    ['policy', { SESSIONBOXER_LOG_LEVEL: 'loud', SESSIONBOXER_APPROVAL_SECONDS: 'soon' }],
  ])('ends %s with the name of each bad setting, and never its value', async (service, bad) => {
    const program = new Program(['serve', service], { ...stack.settings, ...bad });

    expect(await program.ended()).toBe(2);
    const named = program.output.match(/SESSIONBOXER_\w+/g) ?? [];
    expect(named.toSorted()).toEqual(Object.keys(bad).toSorted());
    expect(Object.values(bad).filter((value) => value && program.output.includes(value))).toEqual(
      [],
    );
  });

  it('lists the services when it is given another name', async () => {
    const program = new Program(['serve', 'session'], stack.settings);

    expect(await program.ended()).toBe(1);
    expect(program.output).toContain('sessions, snapshots');
  });
});
