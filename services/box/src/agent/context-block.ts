import type { ContentBlock } from '@agentclientprotocol/sdk';

const CONTEXT_MARK = 'sessionboxer/context';

/** Text that comes with a message without being part of it, such as the briefing. */
export function contextBlock(text: string): ContentBlock {
  return { type: 'text', text, _meta: { [CONTEXT_MARK]: true } };
}

export function isContext(block: ContentBlock): boolean {
  return block._meta?.[CONTEXT_MARK] === true;
}
