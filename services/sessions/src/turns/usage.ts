import { create } from '@bufbuild/protobuf';
import {
  type Tokens,
  type TurnUsage,
  TurnUsageNotedSchema,
  TurnUsageSchema,
  type Usage,
  UsageNotedSchema,
} from '@sessionboxer/contracts';
import {
  type SessionCommand,
  type SessionEvent,
  type SessionState,
  told,
} from '../session/session.js';

/** What is spent between turns counts for the session alone. */
export function usageReported({ addedCostUsd, ...context }: Usage): SessionCommand {
  const { contextUsedTokens, contextSizeTokens } = context;
  return told((state) => [
    create(UsageNotedSchema, {
      usage: { ...context, costUsd: sum(state.usage?.costUsd, addedCostUsd) },
    }),
    ...noteForTurn(state, {
      contextUsedTokens,
      contextSizeTokens,
      costUsd: sum(state.turnUsage?.costUsd, addedCostUsd),
    }),
  ]);
}

export function tokensCounted(tokens: Tokens): SessionCommand {
  return told((state) => noteForTurn(state, { tokens }));
}

function noteForTurn(
  { turn, turnUsage = create(TurnUsageSchema) }: SessionState,
  change: Partial<TurnUsage>,
): SessionEvent[] {
  return turn ? [create(TurnUsageNotedSchema, { usage: { ...turnUsage, ...change } })] : [];
}

/** To a billionth of a dollar, which hides the noise of floating point. */
function sum(before: number | undefined, added: number | undefined): number | undefined {
  return added === undefined ? before : Math.round(((before ?? 0) + added) * 1e9) / 1e9;
}
