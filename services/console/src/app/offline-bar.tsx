import { CloudOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { reachable } from '../api/client.js';
import { useStore } from '../api/store.js';

export function OfflineBar(): ReactNode {
  return (
    <div role="status">
      {!useStore(reachable) && (
        <p className="offline-bar">
          <CloudOff /> Offline. Reconnecting…
        </p>
      )}
    </div>
  );
}
