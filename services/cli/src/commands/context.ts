import type { Session, Sessionboxer } from '@sessionboxer/sdk';
import type { Output } from '../client/output.js';
import { CommandError } from '../report.js';

/** What every client command gets. */
export interface Context {
  readonly client: Sessionboxer;
  readonly output: Output;
}

/** Waits for the session's box. It prints the id also if that fails, since the session is there. */
export async function started({ client, output }: Context, made: Session): Promise<Session> {
  const session = await output.during('Starting the box', (progress) =>
    client.settledSession(made, { onProgress: () => progress('') }),
  );
  if (session.status !== 'error') return session;
  output.result(session, session.id);
  throw new CommandError(session.error ?? 'The box did not start.');
}
