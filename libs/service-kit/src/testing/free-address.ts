import { freePort, LOOPBACK } from '@sessionboxer/provision';
import type { HostPort } from '../config/settings.js';

export async function freeAddress(): Promise<HostPort> {
  return { host: LOOPBACK, port: await freePort() };
}
