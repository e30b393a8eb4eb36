import { create } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import * as contracts from '@sessionboxer/contracts';
import { given } from '@sessionboxer/testing';
import { createSession } from '../lifecycle/lifecycle.js';
import { session } from '../session/session.js';
import { agentChose, checkAgainstOffer } from './offers.js';

const option = (id, ...values) => ({ id, choices: values.map((value) => ({ value })) });
const offered = create(contracts.OfferedOptionsSchema, {
  model: option('model', 'small', 'large'),
  options: [option('effort', 'low', 'high')],
});
const having = (fields) =>
  given(session).after(createSession(create(contracts.ProfileSchema, fields)));
const change = (model, values, offer = offered) =>
  checkAgainstOffer(
    create(contracts.ChangeSessionRequestSchema, { model, options: values && { values } }),
    offer,
  );

describe('a change of settings', () => {
  it('is refused for what the agent does not offer', () => {
    expect(() => having({}).when(change('huge'))).toThrow('model: choose one of: small, large.');
    expect(() => having({}).when(change(undefined, { effort: 'no' }))).toThrow('low, high');
    expect(() => having({}).when(change(undefined, { speed: 'low' }))).toThrow('among: effort');
  });

  it("leaves another model's options for the agent to judge", () => {
    expect(having({}).when(change('large', { speed: 'low' }))).toEqual([]);
    expect(having({ model: 'large' }).when(change(undefined, { speed: 'low' }))).toEqual([]);
  });

  it('may repeat an unlisted name that the agent has taken', () => {
    const offer = { ...offered, forModel: 'small-5' };
    const aliased = having({ model: 'small-5', options: { effort: 'l' } });
    expect(aliased.when(change('small-5', { effort: 'l' }, offer))).toEqual([]);
  });
});

describe("the agent's own change", () => {
  it('joins the settings, and takes away the options that are gone', () => {
    const chosen = { model: 'large', options: { effort: 'low' }, gone: ['fast'] };
    const { profile } = having({ options: { fast: 'on', mode: 'plan' } }).after(
      agentChose(create(contracts.ChosenSettingsSchema, chosen)),
    ).state;
    expect([profile.model, profile.options]).toEqual(['large', { mode: 'plan', effort: 'low' }]);
  });
});
