import type { IncomingHandoff } from './handoff-state.js';

export const HANDOFF_REQUEST = `Another agent is about to take over this work.

It gets a copy of your files and nothing of this conversation. Write it a handoff document in Markdown that covers:

- what the work is for
- how far it is
- what was decided, and why
- what remains
- where things are
- how to run and test them
- the pitfalls

Leave out secret values, such as tokens and passwords. Change no file, and ask no question. Reply with the document alone.`;

export const TAKE_UP = 'Compare the workspace with the handoff, and take up what remains.';

export const READ_FIRST = 'Read the handoff, and do nothing yet. Your task follows.';

/** What the new agent is told before its first message. */
export function notesOf({ document, olderSnapshot }: IncomingHandoff): string[] {
  const handoff = `This session is a fork. The agent of the session that it was forked from wrote this handoff for you:\n\n${document ?? ''}`;
  if (olderSnapshot === undefined) return [handoff];
  return [
    handoff,
    `Your files are older than the handoff: they are from Snapshot ${olderSnapshot}. Work that it calls done may be missing from them.`,
  ];
}
