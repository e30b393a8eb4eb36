import { describe, expect, it } from '@jest/globals';
import { AgentTools } from '@sessionboxer/contracts';
import { decideToolUse, permits } from './tool-access.js';

describe('a policy', () => {
  it.each([
    ['OFF', []],
    ['SESSION', ['SESSION']],
    ['ALL', ['SESSION', 'ALL']],
    ['UNSPECIFIED', []],
  ])('of %s permits the tools that need %j', (policy, permitted) => {
    const needs = ['UNSPECIFIED', 'OFF', 'SESSION', 'ALL'];

    expect(
      needs.filter((need) => permits(AgentTools[policy], { leastPolicy: AgentTools[need] })),
    ).toEqual(permitted);
  });

  it('says why it denies a tool', () => {
    expect(
      decideToolUse(AgentTools.OFF, { name: 'snapshot', leastPolicy: AgentTools.SESSION }).why,
    ).toBe(
      'This session\'s agent tools are set to "off", and snapshot needs "session". Ask the user to change that setting.',
    );
  });
});
