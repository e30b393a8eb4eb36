import { create } from '@bufbuild/protobuf';
import { EntryAddedSchema, LIMITS, type Output } from '@sessionboxer/contracts';
import { type Transaction, unpack } from '@sessionboxer/event-store';

/** What the agent says in a hidden turn. It is kept apart from the transcript, until the turn ends. */
const DRAFT = 'draft';

const CUT = '\n\n[The rest was cut off, because the handoff was too long.]';

export async function addToDraft(
  tx: Transaction,
  sessionId: string,
  outputs: readonly Output[],
): Promise<void> {
  const pieces = outputs.flatMap(({ piece }) => {
    // What the agent says before and after a tool call are different paragraphs.
    if (piece.case === 'toolCall') return '';
    return piece.case === 'text' ? piece.value : [];
  });
  const events = pieces.map((value) =>
    create(EntryAddedSchema, { entry: { body: { case: 'handoff', value } } }),
  );
  await tx.log(DRAFT, sessionId, events);
}

export async function readDraft(tx: Transaction, sessionId: string): Promise<string> {
  let text = '';
  for await (const page of tx.stream(DRAFT, sessionId).pages(0)) {
    for (const envelope of page) {
      const body = unpack([EntryAddedSchema], envelope).entry?.body;
      if (body?.case !== 'handoff') continue;
      text = body.value === '' ? `${text.trimEnd()}\n\n` : text + body.value;
      if (text.length > LIMITS.handoffLength)
        return text.slice(0, LIMITS.handoffLength - CUT.length).toWellFormed() + CUT;
    }
  }
  return text.trim();
}

export function eraseDraft(tx: Transaction, sessionId: string): Promise<void> {
  return tx.stream(DRAFT, sessionId).eraseAfter(0);
}
