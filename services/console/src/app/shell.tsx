import { type ReactNode, useEffect, useState } from 'react';
import { Outlet, useLocation, useNavigate } from 'react-router';
import { hasStatus } from '../api/client.js';
import { useNews } from '../api/news.js';
import { useMe } from '../api/queries.js';
import { Sidebar } from '../sidebar/sidebar.js';
import { SignIn, takeWayBack } from '../sign-in/sign-in.js';
import { Dialog } from '../ui/dialog.js';
import { OpenSidebar } from '../ui/page.js';
import { Loaded } from '../ui/states.js';
import { OfflineBar } from './offline-bar.js';

export function Shell(): ReactNode {
  const me = useMe();
  if (hasStatus(me.error, 401)) return <SignIn />;
  return <Loaded query={me}>{() => <SignedIn />}</Loaded>;
}

function SignedIn(): ReactNode {
  const [{ key }, navigate] = [useLocation(), useNavigate()];
  // The drawer belongs to one place, and so closes when a link in it is followed.
  const [drawerAt, setDrawerAt] = useState<string>();
  if (drawerAt !== undefined && drawerAt !== key) setDrawerAt(undefined);
  useNews();
  useEffect(() => {
    const way = takeWayBack();
    if (way) void navigate(way, { replace: true });
  }, [navigate]);

  return (
    <div className="shell">
      <a className="skip" href="#main">
        Skip to the page
      </a>
      <Sidebar />
      <main id="main" tabIndex={-1}>
        <OfflineBar />
        <OpenSidebar value={() => setDrawerAt(key)}>
          <Outlet />
        </OpenSidebar>
      </main>
      {drawerAt === key && (
        <Dialog title="Sessionboxer" size="drawer" onClose={() => setDrawerAt(undefined)}>
          <Sidebar />
        </Dialog>
      )}
    </div>
  );
}
