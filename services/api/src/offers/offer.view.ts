import type { AgentOption, Choice, Offer } from '@sessionboxer/contracts';
import { z } from 'zod';

export const choiceView = z
  .object({ value: z.string(), name: z.string(), description: z.string().nullable() })
  .meta({ id: 'Choice' });

const optionView = z
  .object({
    id: z.string(),
    name: z.string(),
    description: z.string().nullable(),
    current: z.string(),
    choices: z.array(choiceView),
  })
  .meta({ id: 'AgentOption' });

export const offerView = z
  .object({
    reported: z.boolean().describe('False until the agent has started once.'),
    model: optionView.nullable(),
    options: z.array(optionView).describe('Those of the current model.'),
    commands: z.array(
      z.object({ name: z.string(), description: z.string(), hint: z.string().nullable() }),
    ),
  })
  .meta({ id: 'Offer' });

export type OfferView = z.output<typeof offerView>;

export function presentOffer({ options: offered, commands }: Offer): OfferView {
  return {
    reported: offered !== undefined,
    model: offered?.model ? presentOption(offered.model) : null,
    options: offered?.options.map(presentOption) ?? [],
    commands: (commands?.commands ?? []).map(({ name, description, hint = null }) => ({
      name,
      description,
      hint,
    })),
  };
}

export function presentChoice({ value, name, description }: Choice): z.output<typeof choiceView> {
  return { value, name, description: description ?? null };
}

function presentOption(option: AgentOption): z.output<typeof optionView> {
  const { id, name, description = null, current, choices } = option;
  return { id, name, description, current, choices: choices.map(presentChoice) };
}
