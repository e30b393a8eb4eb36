import * as z from 'zod';

import { messageOf } from '../system/errors.js';
import { isRequestError } from './acp-sdk.js';

const AUTH_REQUIRED = -32000;
const NOT_FOUND = -32002;
const INTERNAL_ERROR = -32603;

/** What agents are known to put in an error's `data`. */
const errorData = z
  .object({
    details: z.string(),
    message: z.string(),
    errorKind: z.unknown(),
    codexErrorInfo: z.unknown(),
  })
  .partial()
  .catch({});

/** The agent's own words, without the name of the JSON-RPC code if there are better ones. */
export function describeAgentError(error: unknown): string {
  if (!isRequestError(error)) return messageOf(error);
  const { details, message } = errorData.parse(error.data);
  const detail = details ?? message;
  const text =
    detail && !error.message.includes(detail) ? `${error.message}: ${detail}` : error.message;
  return text.replace(/^Internal error: /, '');
}

export function needsCredential(error: unknown): boolean {
  return isRequestError(error) && error.code === AUTH_REQUIRED;
}

export function isUnknownConversation(error: unknown): boolean {
  if (!isRequestError(error)) return false;
  // Codex has no code for it.
  return (
    error.code === NOT_FOUND ||
    /no rollout found|session not found/i.test(describeAgentError(error))
  );
}

/**
 * An internal error that is not put down to the model's provider. Claude's adapter answers so when
 * the program behind it has died, and then fails every later prompt.
 */
export function isBreakdown(error: unknown): boolean {
  if (!isRequestError(error) || error.code !== INTERNAL_ERROR) return false;
  const { errorKind, codexErrorInfo } = errorData.parse(error.data);
  return errorKind === undefined && codexErrorInfo === undefined;
}
