import { useState } from 'react';

/** A browser may have no room, or refuse all storage. What is saved here is then only forgotten. */
export function save(name: string, value: string): void {
  try {
    if (value === '') localStorage.removeItem(name);
    else localStorage.setItem(name, value);
  } catch {
    // See above.
  }
}

export function saved(name: string): string {
  try {
    return localStorage.getItem(name) ?? '';
  } catch {
    return '';
  }
}

/** Text that survives a reload. `name` must not change while the component lives. */
export function useSaved(name: string): [string, (text: string) => void] {
  const [text, setText] = useState(() => saved(name));
  return [
    text,
    (next) => {
      save(name, next);
      setText(next);
    },
  ];
}
