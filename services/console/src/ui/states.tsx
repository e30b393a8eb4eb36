import { Unreachable } from '@sessionboxer/sdk';
import {
  CircleAlert,
  CloudOff,
  Info,
  LoaderCircle,
  type LucideIcon,
  TriangleAlert,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { mayPass, wordsOf } from '../api/client.js';
import { Button } from './button.js';

const NOTICE_ICONS = { info: Info, warning: TriangleAlert, error: CircleAlert };

export function Spinner(): ReactNode {
  return <LoaderCircle className="spin" />;
}

export function Loading(): ReactNode {
  return (
    <div className="state loading" role="status">
      <Spinner />
      Loading…
    </div>
  );
}

export function Empty({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="state">
      <Icon className="state-icon" />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Failed({ error, retry }: { error: unknown; retry?: () => unknown }): ReactNode {
  const isOffline = error instanceof Unreachable;
  return (
    <Empty
      icon={isOffline ? CloudOff : CircleAlert}
      title={isOffline ? 'Offline' : 'This cannot be shown'}
    >
      <p role="alert">{wordsOf(error)}</p>
      {retry && <Button onClick={() => void retry()}>Try again</Button>}
    </Empty>
  );
}

interface Reading<Data> {
  readonly data?: Data;
  readonly error: unknown;
  readonly refetch: () => unknown;
}

/** What has been read stays on screen through an outage, but not once the server has refused it. */
export function Loaded<Data>({
  query,
  children,
}: {
  query: Reading<Data>;
  children: (data: Data) => ReactNode;
}): ReactNode {
  const { data, error, refetch } = query;
  if (data !== undefined && (!error || mayPass(error))) return children(data);
  return error ? <Failed error={error} retry={refetch} /> : <Loading />;
}

export function Notice({
  tone = 'info',
  children,
  actions,
}: {
  tone?: keyof typeof NOTICE_ICONS;
  children: ReactNode;
  actions?: ReactNode;
}): ReactNode {
  const Icon = NOTICE_ICONS[tone];
  return (
    <div className={`notice ${tone}`}>
      <Icon />
      <div className="notice-text">{children}</div>
      {actions && <div className="row wrap">{actions}</div>}
    </div>
  );
}

export type Tone = 'plain' | 'good' | 'warning' | 'error' | 'accent';

export function Badge({
  tone = 'plain',
  children,
}: {
  tone?: Tone;
  children: ReactNode;
}): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}
