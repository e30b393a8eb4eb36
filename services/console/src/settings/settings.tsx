import type { ReactNode } from 'react';
import { Outlet } from 'react-router';
import { useCan } from '../api/queries.js';
import { Page } from '../ui/page.js';
import { Notice } from '../ui/states.js';

const TABS = {
  agents: 'Agents & credentials',
  snapshots: 'Snapshots',
  mcp: 'MCP & connectors',
  egress: 'Egress',
  members: 'Members',
  keys: 'API keys',
};

export function Settings(): ReactNode {
  const isOwner = useCan('owner');
  return (
    <Page title="Global settings" tabs={isOwner ? { ...TABS, webhooks: 'Webhooks' } : TABS}>
      {!isOwner && (
        <Notice>
          Only an owner can change the team’s settings. Your own keys and credentials are yours to
          change.
        </Notice>
      )}
      <Outlet />
    </Page>
  );
}
