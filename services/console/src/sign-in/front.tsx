import type { ReactNode } from 'react';
import logo from '../ui/logo.svg';
import { useTitle } from '../ui/page.js';

/** A page for someone who is not signed in. */
export function Front({ title, children }: { title: string; children: ReactNode }): ReactNode {
  useTitle(title);
  return (
    <main className="front">
      <div className="stack">
        <img src={logo} alt="Sessionboxer" width={40} height={40} />
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
