import { Menu } from 'lucide-react';
import { createContext, type ReactNode, use, useEffect } from 'react';
import { NavLink } from 'react-router';
import { IconButton } from './button.js';

/** Opens the sidebar, which a narrow screen hides. */
export const OpenSidebar = createContext<(() => void) | undefined>(undefined);

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · Sessionboxer`;
  }, [title]);
}

export function TopBar({
  title,
  beside,
  children,
}: {
  title: string;
  beside?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  const openSidebar = use(OpenSidebar);
  useTitle(title);
  return (
    <header className="top-bar">
      {openSidebar && (
        <span className="narrow-only">
          <IconButton label="Open the sidebar" icon={Menu} onClick={openSidebar} />
        </span>
      )}
      <h1 className="clipped">{title}</h1>
      {beside}
      <div className="row end">{children}</div>
    </header>
  );
}

interface PageProps {
  readonly title: string;
  readonly actions?: ReactNode;
  /** The words for each address. */
  readonly tabs?: Record<string, string>;
  readonly children: ReactNode;
}

export function Page({ title, actions, tabs, children }: PageProps): ReactNode {
  return (
    <>
      <TopBar title={title}>{actions}</TopBar>
      {tabs && (
        <nav className="tabs" aria-label={title}>
          {Object.entries(tabs).map(([to, words]) => (
            <NavLink key={to} to={to}>
              {words}
            </NavLink>
          ))}
        </nav>
      )}
      <section className="scroll" tabIndex={0} aria-label={title}>
        <div className="page">{children}</div>
      </section>
    </>
  );
}

export function Section({
  title,
  about,
  actions,
  children,
}: {
  title: string;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="stack">
      <div className="section-head">
        <div>
          <h2>{title}</h2>
          {about && <p className="muted">{about}</p>}
        </div>
        {actions}
      </div>
      {children}
    </section>
  );
}

export function Figure({
  label,
  value,
  limit,
  share,
}: {
  label: string;
  value: string;
  limit?: string;
  share?: number;
}): ReactNode {
  return (
    <div className="card figure">
      <span className="muted">{label}</span>
      <span>
        <strong>{value}</strong>
        {limit && <span className="muted"> of {limit}</span>}
      </span>
      {share !== undefined && <progress aria-label={label} value={Math.min(1, share)} />}
    </div>
  );
}
