import { saved, useSaved } from '../api/saved.js';
import { Store, useStore } from '../api/store.js';
import { toast } from '../ui/toasts.js';
import { forgetUnanswered, type Outgoing } from './outgoing.js';

const MAX_FILES = 10;
const MAX_FILE_BYTES = 20 * 1024 * 1024;

/** By session. Unlike the text, they last only as long as the page, so the browser asks before a reload. */
const attached = new Store<ReadonlyMap<string, readonly File[]>>(new Map());
addEventListener('beforeunload', (event) => {
  if ([...attached.value.values()].some((files) => files.length > 0)) event.preventDefault();
});

export interface Draft {
  readonly text: string;
  readonly files: readonly File[];
  readonly setText: (text: string) => void;
  readonly attach: (files: FileList | null) => void;
  readonly detach: (files: readonly File[]) => void;
  /** Takes out what was sent. What was typed meanwhile stays. */
  readonly remove: (sent: Outgoing) => void;
}

export function draftName(sessionId: string): string {
  return `draft ${sessionId}`;
}

export function useDraft(id: string): Draft {
  const [text, setText] = useSaved(draftName(id));
  const files = useStore(attached).get(id) ?? [];
  const setFiles = (all: readonly File[]): void =>
    attached.set(new Map(attached.value).set(id, all));
  const detach: Draft['detach'] = (gone) =>
    setFiles(attached.value.get(id)?.filter((it) => !gone.includes(it)) ?? []);
  return {
    text,
    files,
    detach,
    setText(next) {
      if (next === '') forgetUnanswered(id);
      setText(next);
    },
    attach(added) {
      const all = [...files, ...(added ?? [])];
      if (all.length <= MAX_FILES && all.reduce((sum, { size }) => sum + size, 0) <= MAX_FILE_BYTES)
        setFiles(all);
      else toast(`A message takes ${MAX_FILES} files, of 20 MiB in all. Attach fewer.`, 'error');
    },
    remove(sent) {
      const now = saved(draftName(id)) || sent.text;
      setText(now.startsWith(sent.text) ? now.slice(sent.text.length) : now);
      detach(sent.files);
    },
  };
}
