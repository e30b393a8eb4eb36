import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import { OwnMcpServerSchema, VariableSchema } from '@sessionboxer/contracts';
import { given, typesOf } from '@sessionboxer/testing';
import {
  agentSetup,
  removeMcpServer,
  removeVariable,
  setMcpServer,
  setVariable,
} from './agent-setup.js';
import { checkMcpServer } from './mcp-servers.js';
import { checkVariable } from './variables.js';

const url = 'https://mcp.example.com/mcp';

describe("a tenant's variables and MCP servers", () => {
  it.each([
    [100, setVariable, removeVariable],
    [20, setMcpServer, removeMcpServer],
  ])('are at most %i, and can still be replaced then', (most, set, remove) => {
    const full = given(agentSetup).after(...Array.from({ length: most }, (_, n) => set(`n${n}`)));

    expect(() => full.when(set('more'))).toThrow('Remove one first');
    expect(typesOf(full.when(set('n0')))).toHaveLength(1);
    expect(typesOf(full.after(remove('n0')).when(set('more')))).toHaveLength(1);
    expect(() => full.when(remove('more'))).toThrow('has that name');
  });

  it.each([
    ['name', { name: 'A=B' }],
    ['name', { name: '__proto__' }],
    ['name', { name: 'HTTPS_PROXY' }],
    ['value', { value: 'a\0b' }],
    ['value', { value: 'short', secret: true }],
  ])('refuse the %s of the variable %j', (field, fields) => {
    const variable = create(VariableSchema, { name: 'A', value: 'b', ...fields });

    expect(() => checkVariable(variable, [])).toThrow(expect.objectContaining({ field }));
  });

  it('count the size of all variables, without the one that is replaced', () => {
    const large = (name) => create(VariableSchema, { name, value: 'x'.repeat(200_000) });
    const stored = [{ key: 'A', value: large('A') }];

    expect(() => checkVariable(large('A'), stored)).not.toThrow();
    expect(() => checkVariable(large('B'), stored)).toThrow('together');
  });

  it.each([
    ['name', { name: 'sessionboxer', url }],
    ['name', { name: 'two words', url }],
    ['command', {}],
    ['command', { command: 'server', url }],
    ['command', { command: 'npx server' }],
    ['env', { command: 'server', env: { 'A=B': '' } }],
    ['headers', { command: 'server', headers: { A: 'b' } }],
    ['url', { url: 'file:///etc/issue' }],
    ['url', { url: 'https://user:word@mcp.example.com' }],
    ['headers', { url, headers: { A: 'b\r\nC: d' } }],
    ['env', { url, env: { A: 'b' } }],
  ])('refuse the %s of the server %j', (field, fields) => {
    const server = create(OwnMcpServerSchema, { name: 'mine', ...fields });

    expect(() => checkMcpServer(server, [])).toThrow(expect.objectContaining({ field }));
  });
});
