import { create, equals } from '@bufbuild/protobuf';
import {
  type AgentOption,
  type ChangeSessionRequest,
  type ChosenSettings,
  LIMITS,
  type OfferedOptions,
  ProfileSchema,
  Refusal,
  SessionChangedSchema,
  withChosen,
} from '@sessionboxer/contracts';
import { asked, type SessionCommand, told } from '../session/session.js';

/** What the agent has changed by itself becomes the session's, and so outlasts the agent's process. */
export function agentChose(chosen: ChosenSettings): SessionCommand {
  return told((_state, before) => {
    const profile = { ...before, ...withChosen(before, chosen) };
    if (Object.keys(profile.options).length > LIMITS.options) return [];
    return equals(ProfileSchema, before, profile)
      ? []
      : [create(SessionChangedSchema, { profile })];
  });
}

/**
 * Refuses what this session's own agent has said that it does not offer. Whatever it has not
 * spoken about is left for it to judge, such as the options of another model.
 */
export function checkAgainstOffer(
  change: ChangeSessionRequest,
  offered: OfferedOptions | undefined,
): SessionCommand {
  return asked((_state, before) => {
    if (!offered) return [];
    const model = change.model === '' ? undefined : (change.model ?? before.model);
    if (offered.model && model !== undefined && model !== before.model)
      checkValue('model', offered.model, model);
    if (model !== offered.forModel) return [];

    for (const [id, value] of Object.entries(change.options?.values ?? {})) {
      if (value === before.options[id]) continue;
      const option = [...offered.options, offered.model].find((each) => each?.id === id);
      if (option) checkValue(`options.${id}`, option, value);
      else throw Refusal.invalidField(`options.${id}`, noSuchOption(offered));
    }
    return [];
  });
}

function checkValue(field: string, { choices }: AgentOption, value: string): void {
  const values = choices.map((choice) => choice.value);
  if (!values.includes(value))
    throw Refusal.invalidField(field, `choose one of: ${listed(values)}.`);
}

function noSuchOption({ options }: OfferedOptions): string {
  const ids = options.map(({ id }) => id);
  return ids.length > 0
    ? `the agent has no such option. Choose among: ${listed(ids)}.`
    : 'the agent has no options. Leave it out.';
}

/** A refusal travels in a header, and an agent may offer hundreds. */
function listed(names: string[]): string {
  const all = names.join(', ');
  return all.length > 1_000 ? `${all.slice(0, 1_000).toWellFormed()}…` : all;
}
