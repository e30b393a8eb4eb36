import { create } from '@bufbuild/protobuf';
import { type Tokens, TokensSchema } from '@sessionboxer/contracts';
import * as z from 'zod';

const count = z.uint32();

/** `usage` is not yet a stable part of ACP. Claude Code and Codex give the turn's sums there. */
const promptAnswer = z.object({
  usage: z.object({
    inputTokens: count,
    outputTokens: count,
    cachedReadTokens: count.optional().catch(undefined),
    cachedWriteTokens: count.optional().catch(undefined),
  }),
});

export function tokensIn(answer: unknown): Tokens | undefined {
  const usage = promptAnswer.safeParse(answer).data?.usage;
  return (
    usage &&
    create(TokensSchema, {
      input: usage.inputTokens,
      output: usage.outputTokens,
      cacheRead: usage.cachedReadTokens,
      cacheWrite: usage.cachedWriteTokens,
    })
  );
}
