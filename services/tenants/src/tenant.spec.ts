import { describe, expect, it } from '@jest/globals';
import { given, typesOf } from '@sessionboxer/testing';
import { agentsOf, registerAgent, removeAgent } from './agents/agents.js';
import {
  checkedCredential,
  checkOwn,
  removeCredential,
  setCredential,
} from './credentials/credentials.js';
import { changeSettings, createTenant } from './settings/settings.js';
import { tenant } from './tenant.js';

const created = given(tenant).after(createTenant);
const command = { command: 'agent', args: [], env: {} };

describe('a tenant', () => {
  it('is made once, with automatic snapshots off', () => {
    expect(created.state.settings).toMatchObject({ autoSnapshot: false, snapshotKeep: 10 });
    expect(created.when(createTenant)).toEqual([]);
  });

  it('changes only the settings that are named, also to false or 0', () => {
    const changed = created.after(
      changeSettings({ autoSnapshot: true }),
      changeSettings({ snapshotKeep: 0 }),
    );

    expect(changed.state.settings).toMatchObject({
      autoSnapshot: true,
      snapshotKeep: 0,
      agentSessionCap: 10,
    });
    expect(changed.when(changeSettings({ snapshotKeep: 0 }))).toEqual([]);
  });
});

describe('a credential', () => {
  const check = (fields) => checkedCredential({ name: 'claude-code', token: 'made-up', ...fields });

  it('is tidied as it was pasted', () => {
    expect(
      check({ token: '\uFEFF made-up\r\n', baseUrl: ' https://models.example.com/api/ ' }),
    ).toMatchObject({
      token: 'made-up',
      baseUrl: 'https://models.example.com/api',
    });
  });

  it.each([
    ['name', 'shell'],
    ['token', 'two\r\nlines: here'],
    ['token', ' '],
    ['baseUrl', 'models.example.com'],
    ['baseUrl', 'https://user:secret@models.example.com'],
    ['baseUrl', 'https://models.example.com?path='],
  ])('is refused for the %s %j', (field, value) => {
    expect(() => check({ [field]: value })).toThrow(expect.objectContaining({ field }));
  });

  it("of a member's is no common word, and leads to no host that the tenant has not allowed", () => {
    const closed = created.after(
      changeSettings({ allowedHosts: { patterns: ['models.example.com'] } }),
    );
    const own = (fields) => () =>
      closed.when(checkOwn({ userId: 'member', token: 'made-up-0123456789abcdef', ...fields }));

    expect(own({ baseUrl: 'https://models.example.com' })).not.toThrow();
    expect(own({ baseUrl: 'https://example.net' })).toThrow('allowedHosts');
    expect(own({ token: 'function' })).toThrow('whole token');
  });

  it('shows on its agent until it is removed', () => {
    const has = ({ state }) =>
      agentsOf(state).find(({ name }) => name === 'claude-code').hasCredential;
    const set = created.after(setCredential('claude-code'), setCredential('claude-code'));

    expect([has(created), has(set), has(set.after(removeCredential('claude-code')))]).toEqual([
      false,
      true,
      false,
    ]);
  });
});

describe('a registered agent', () => {
  it('can be replaced and removed', () => {
    const registered = created.after(
      registerAgent('mine', command),
      registerAgent('mine', command),
    );

    expect(registered.state.agents).toEqual(['mine']);
    expect(typesOf(registered.when(removeAgent('mine')))).toEqual(['AgentRemoved']);
  });

  it.each([
    ['shell', command, 'built-in'],
    ['Bad name', command, 'name:'],
    ['mine', { ...command, command: ' ' }, 'command:'],
    ['mine', { ...command, env: { 'A=B': '' } }, 'env:'],
  ])('is refused as %j with %j', (name, itsCommand, complaint) => {
    expect(() => created.when(registerAgent(name, itsCommand))).toThrow(complaint);
  });
});
