import type { PromptRequest } from '@agentclientprotocol/sdk';

const HANDOFF_MARK = 'sessionboxer/handoff';

/** The `_meta` of a prompt that asks for a handoff, for an agent that does not read its words. */
export const HANDOFF_META: PromptRequest['_meta'] = { [HANDOFF_MARK]: true };

export function asksForHandoff({ _meta }: PromptRequest): boolean {
  return _meta?.[HANDOFF_MARK] === true;
}
