import { CircleAlert, CircleCheck, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { Store, useStore } from '../api/store.js';
import { IconButton } from './button.js';

const SHOWN_MS = { done: 3_000, error: 15_000 };

interface Toast {
  readonly text: string;
  readonly tone: keyof typeof SHOWN_MS;
}

const shown = new Store<readonly Toast[]>([]);

function dismiss(gone: Toast): void {
  shown.set(shown.value.filter((it) => it !== gone));
}

export function toast(text: string, tone: Toast['tone'] = 'done'): void {
  const added = { text, tone };
  shown.set([...shown.value.filter((it) => it.text !== text).slice(-2), added]);
  setTimeout(() => dismiss(added), SHOWN_MS[tone]);
}

export function Toasts(): ReactNode {
  return (
    <div className="toasts" aria-live="polite">
      {useStore(shown).map((it) => (
        <div key={it.text} className={`toast ${it.tone}`}>
          {it.tone === 'done' ? <CircleCheck /> : <CircleAlert />}
          <p>{it.text}</p>
          <IconButton label="Dismiss" icon={X} onClick={() => dismiss(it)} />
        </div>
      ))}
    </div>
  );
}
