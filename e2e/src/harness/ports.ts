import { acceptsConnections, LOOPBACK, whyNotFree } from '@sessionboxer/provision';

export { freePort, LOOPBACK } from '@sessionboxer/provision';

export function assertListening(port: number): Promise<void> {
  return acceptsConnections(LOOPBACK, port);
}

export async function assertFree(port: number): Promise<void> {
  const problem = await whyNotFree(LOOPBACK, port);
  if (problem !== undefined) throw new Error(problem);
}
