import type {
  ClientContext,
  NewSessionResponse,
  SessionConfigOption,
} from '@agentclientprotocol/sdk';
import type { AgentLaunch } from '@sessionboxer/contracts';

import { isRequestError } from './acp-sdk.js';
import { describeAgentError } from './agent-error.js';
import { defaultModelOf, noteDefaultModel } from './default-model.js';
import type { Offer } from './offer.js';

const BOOLEANS = ['true', 'false'];

/** Sets the model first, because the modes and options on offer depend on it. */
export async function applySettings(
  acp: ClientContext,
  { sessionId, modes, configOptions }: NewSessionResponse,
  { model, mode, options }: AgentLaunch,
  offer: Offer,
): Promise<void> {
  let offered = configOptions ?? [];
  let knownMode = modes?.currentModeId;

  async function set(option: SessionConfigOption, value: string): Promise<void> {
    // The agent judges the value: it may take names that it does not list.
    const setting =
      option.type === 'boolean' && BOOLEANS.includes(value)
        ? { type: option.type, value: value === 'true' }
        : { value };
    const answer = await acp
      .request('session/set_config_option', { sessionId, configId: option.id, ...setting })
      .catch(explainRefusal(option.id, value, valuesOf(option)));
    offered = answer.configOptions;
    // Another model may come with another mode.
    knownMode = undefined;
    offer.hearOptions(offered);
  }

  const choice = offered.find(({ id, category }) => category === 'model' || id === 'model');
  if (model) {
    if (!choice) throw new Error(`The agent has no choice of model. Unset the model '${model}'.`);
    noteDefaultModel(sessionId, String(choice.currentValue));
    await set(choice, model);
  } else if (choice) {
    const own = defaultModelOf(sessionId);
    if (own && own !== choice.currentValue && valuesOf(choice).includes(own))
      await set(choice, own);
  }
  if (mode && mode !== knownMode) {
    const modeIds = modes?.availableModes.map(({ id }) => id) ?? [];
    await acp
      .request('session/set_mode', { sessionId, modeId: mode })
      .catch(explainRefusal('mode', mode, modeIds));
  }
  for (const [name, value] of Object.entries(options)) {
    const option = offered.find(({ id }) => id === name);
    if (!option) {
      throw new Error(`The agent has no option '${name}'. ${choices(offered.map(({ id }) => id))}`);
    }
    await set(option, value);
  }
}

function explainRefusal(name: string, value: string, values: string[]): (error: unknown) => never {
  return (error) => {
    if (!isRequestError(error)) throw error;
    const reason = describeAgentError(error);
    throw new Error(`The agent refused the ${name} '${value}' (${reason}). ${choices(values)}`);
  };
}

function valuesOf(option: SessionConfigOption): string[] {
  if (option.type === 'boolean') return BOOLEANS;
  return option.options
    .flatMap((entry) => ('options' in entry ? entry.options : [entry]))
    .map(({ value }) => value);
}

function choices(values: string[]): string {
  return values.length > 0 ? `Choose one of: ${values.join(', ')}.` : 'It offers none.';
}
