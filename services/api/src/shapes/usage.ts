import type { TurnUsage, Usage } from '@sessionboxer/contracts';
import { z } from 'zod';

export const usageView = z.object({
  context: z.object({ usedTokens: z.number(), sizeTokens: z.number() }).nullable(),
  costUsd: z.number().nullable(),
});

export const turnUsageView = usageView
  .extend({
    tokens: z
      .object({
        input: z.uint32(),
        output: z.uint32(),
        cacheRead: z.uint32().nullable(),
        cacheWrite: z.uint32().nullable(),
      })
      .nullable(),
  })
  .meta({ id: 'TurnUsage', description: 'What the agent did not report is null.' });

export function presentUsage(usage: Usage | TurnUsage): z.output<typeof usageView> {
  const { contextUsedTokens: usedTokens, contextSizeTokens: sizeTokens = 0, costUsd } = usage;
  const context = usedTokens === undefined ? null : { usedTokens, sizeTokens };
  return { context, costUsd: costUsd ?? null };
}

export function presentTurnUsage(usage?: TurnUsage): z.output<typeof turnUsageView> | null {
  if (!usage) return null;
  if (!usage.tokens) return { ...presentUsage(usage), tokens: null };
  const { input, output, cacheRead = null, cacheWrite = null } = usage.tokens;
  return { ...presentUsage(usage), tokens: { input, output, cacheRead, cacheWrite } };
}
