import { z } from 'zod';
import type { Session } from './session.js';

const refusal = z.object({
  host: z.string(),
  port: z.number(),
  reason: z.enum(['not_allowed', 'not_public', 'control_plane']),
  detail: z.string(),
  at: z.iso.datetime(),
});

export function refusalsOf({ api, path }: Session): Promise<z.output<typeof refusal>[]> {
  return api.list(`${path}/egress-refusals`, refusal);
}

/** Serves the workspace on every address of the box, asks it once, and logs to `/tmp/served`. */
export async function serveFrom(session: Session, port: number): Promise<void> {
  await session.ask(
    `$ setsid python3 -m http.server ${port} > /tmp/served 2>&1 &`,
    `$ until curl -s -o /dev/null --noproxy '*' http://127.0.0.1:${port}/; do sleep 0.05; done`,
  );
}
