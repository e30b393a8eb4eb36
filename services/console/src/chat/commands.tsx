import type { Shapes } from '@sessionboxer/sdk';
import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';

const MAX_SHOWN = 8;

interface Completion {
  readonly list: ReactNode;
  readonly fieldProps: { 'aria-controls'?: string; 'aria-activedescendant'?: string };
  /** True if the key was the list's. */
  readonly takesKey: (event: KeyboardEvent) => boolean;
}

/** Offers the agent's slash commands while the text is the beginning of one. */
export function useCommands(
  commands: Shapes['Offer']['commands'],
  text: string,
  setText: (text: string) => void,
): Completion {
  const id = useId();
  const [moves, setMoves] = useState({ text, count: 0, isClosed: false });
  const { count, isClosed } = moves.text === text ? moves : { count: 0, isClosed: false };
  const typed = isClosed ? undefined : /^\/(\S*)$/.exec(text)?.[1];
  const found = commands
    .filter(({ name }) => typed !== undefined && name.startsWith(typed))
    .slice(0, MAX_SHOWN);
  const chosen = found.at(count % found.length);
  if (!chosen) return { list: null, fieldProps: {}, takesKey: () => false };

  return {
    fieldProps: { 'aria-controls': id, 'aria-activedescendant': `${id}-${chosen.name}` },
    takesKey({ key }) {
      if (key === 'ArrowDown' || key === 'ArrowUp')
        setMoves({ text, isClosed, count: count + (key === 'ArrowDown' ? 1 : -1) });
      else if (key === 'Escape') setMoves({ text, count, isClosed: true });
      else if (key === 'Tab' || key === 'Enter') setText(`/${chosen.name} `);
      else return false;
      return true;
    },
    list: (
      <ul id={id} className="menu commands" role="listbox" aria-label="Commands">
        {found.map(({ name, description }) => (
          <li
            key={name}
            id={`${id}-${name}`}
            role="option"
            aria-selected={name === chosen.name}
            onMouseDown={(event) => event.preventDefault()}
            onClick={() => setText(`/${name} `)}
          >
            <span className="mono">/{name}</span>{' '}
            <span className="muted clipped">{description}</span>
          </li>
        ))}
      </ul>
    ),
  };
}
