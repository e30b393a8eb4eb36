import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import {
  AgentCommandSchema,
  CredentialSchema,
  OwnMcpServerSchema,
  VariableSchema,
} from '@sessionboxer/contracts';
import { MAX_RETIRED, retiredAfter, secretsIn } from './secret-values.js';

const RANDOM = 'Zq81LmVx0Rt5Hy7KpW3n';
const variable = (name, value, secret?) => create(VariableSchema, { name, value, secret });
const found = (stored) => [...new Set(secretsIn(stored))];

describe("a variable's value", () => {
  it.each([
    ['DEBUG', '1'],
    ['NODE_ENV', 'production'],
    ['POSTGRES_PASSWORD', 'postgres'],
    ['AUTH_MODE', 'OAuth2-Device'],
    ['GIT_AUTHOR_EMAIL', 'team@example.com'],
    ['MAX_TOKENS', '10000000'],
    ['SSH_KEY', '/home/agent/.ssh/id_ed25519'],
    ['TOKEN_ENDPOINT', 'https://login.example.com/token'],
    ['MODEL', 'Meta-Llama-3-70B-Instruct'],
    ['COMMIT', '88b829e5ce9254314ac7aae3af154dc7291accb3'],
    ['DATABASE_URL', 'postgres://app:postgres@localhost/app'],
  ])('is no secret as %s=%s', (name, value) => {
    expect(found(variable(name, value))).toEqual([]);
  });

  it.each([
    ['API_KEY', 'hunter2-hunter2', 'hunter2-hunter2'],
    ['NPM_TOKEN', ' 88b829e5ce9254314ac7\n', '88b829e5ce9254314ac7'],
    ['SECRET_ACCESS_KEY', `/${RANDOM}+${RANDOM}`, `/${RANDOM}+${RANDOM}`],
    ['ANYTHING', `xx_${RANDOM}`, `xx_${RANDOM}`],
    ['DATABASE_URL', 'postgres://app:S3cr3t-pw@db/app', 'S3cr3t-pw'],
    ['HOOK', `https://hooks.example.com/in/${RANDOM}`, RANDOM],
    ['LOGIN', '{"type": "service_account", "private_key": "line 1\\nline 2"}', 'line 1\nline 2'],
  ])('holds a secret as %s=%j', (name, value, secret) => {
    expect(found(variable(name, value))).toEqual([secret]);
  });

  it('is what its owner says it is', () => {
    expect(found(variable('PHRASE', 'open sesame', true))).toEqual(['open sesame']);
    expect(found(variable('PUBLIC_KEY', RANDOM, false))).toEqual([]);
  });
});

describe('the secrets', () => {
  it('of a credential are its token, whatever it looks like', () => {
    expect(found(create(CredentialSchema, { name: 'any', token: 'madeupword' }))).toEqual([
      'madeupword',
    ]);
  });

  it('of a command are in its environment and its arguments', () => {
    const args = [
      '--model',
      'large-2025',
      '--token',
      'made-up-1',
      '--api-key=made-up-2',
      '--no-auth',
      '--port=8080',
    ];
    const env = { LOG: 'verbose-2', TOKEN: 'made-up-0' };

    expect(found(create(AgentCommandSchema, { args, env }))).toEqual([
      'made-up-0',
      'made-up-1',
      'made-up-2',
    ]);
  });

  it("of an MCP server are in its headers and its URL's query", () => {
    const headers = { Authorization: 'Bearer made-up-1', Accept: 'application/json' };
    const url = 'https://mcp.example.com/mcp?team=platform&key=made-up-2';

    expect(found(create(OwnMcpServerSchema, { url, headers }))).toEqual(['made-up-1', 'made-up-2']);
  });
});

describe('a secret that is replaced or removed', () => {
  const [first, second] = [variable('KEY', 'made-up-1'), variable('KEY', 'made-up-2')];

  it('stays known, once', () => {
    expect(retiredAfter([], first, second)).toEqual(['made-up-1']);
    expect(retiredAfter(['made-up-1'], first, undefined)).toEqual(['made-up-1']);
    expect(retiredAfter([], first, first)).toEqual([]);
  });

  it('is set free when it is said to be no secret', () => {
    expect(retiredAfter(['made-up-1'], first, variable('KEY', 'made-up-1', false))).toEqual([]);
  });

  it('pushes out the oldest', () => {
    const full = Array.from({ length: MAX_RETIRED }, (_, n) => `retired-${n}`);

    expect(retiredAfter(full, first, second)).toEqual([...full.slice(1), 'made-up-1']);
  });
});
