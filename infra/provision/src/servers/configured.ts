import { setting } from '../directories.js';
import type { Setup } from '../setup.js';
import { reasonOf, SetupError } from '../setup-error.js';
import { acceptsConnections } from '../system/ports.js';

export interface Configurable {
  readonly title: string;
  readonly variable: string;
  readonly check: (value: string) => Promise<unknown>;
}

/** A server that the user named is the one to use: if it is down, no other takes its place. */
export async function configuredServer(
  { env, progress }: Setup,
  { title, variable, check }: Configurable,
): Promise<string | undefined> {
  const value = setting(env, variable);
  if (value === undefined) return undefined;
  try {
    await check(value);
  } catch (error) {
    throw new SetupError(
      `Cannot use the ${title} that ${variable} names (${reasonOf(error)}). ` +
        `Start it, correct ${variable}, or unset it to get a private server.`,
    );
  }
  progress.say(`${title}: the server that ${variable} names`);
  return value;
}

export async function reach(url: string, defaultPort: number): Promise<void> {
  const { hostname, port } = new URL(url);
  await acceptsConnections(hostname.replace(/^\[|\]$/g, ''), port ? Number(port) : defaultPort);
}
