import type { ReactNode } from 'react';
import { Store, useStore } from '../api/store.js';
import { Button } from './button.js';
import { Dialog } from './dialog.js';

export interface Question {
  readonly title: string;
  /** What will be lost. */
  readonly text: string;
  readonly verb: string;
}

const asked = new Store<(Question & { answer: (yes: boolean) => void }) | undefined>(undefined);

export function confirm(question: Question): Promise<boolean> {
  asked.value?.answer(false);
  return new Promise((resolve) => {
    const answer = (yes: boolean): void => {
      asked.set(undefined);
      resolve(yes);
    };
    asked.set({ ...question, answer });
  });
}

export function Confirmations(): ReactNode {
  const question = useStore(asked);
  if (!question) return null;
  const { title, text, verb, answer } = question;
  return (
    <Dialog
      role="alertdialog"
      size="small"
      title={title}
      description={text}
      onClose={() => answer(false)}
    >
      <div className="actions">
        <Button onClick={() => answer(false)}>Cancel</Button>
        <Button look="danger" onClick={() => answer(true)}>
          {verb}
        </Button>
      </div>
    </Dialog>
  );
}

/** Throws if the name is taken and the person wants to keep what has it. */
export async function mayReplace(
  name: string,
  taken: readonly { name: string }[] = [],
): Promise<void> {
  if (taken.every((it) => it.name !== name)) return;
  const text = 'What it is set to now cannot be read back.';
  if (!(await confirm({ title: `Replace ${name}?`, text, verb: 'Replace' })))
    throw new Error(`${name} exists already. Choose another name.`);
}
