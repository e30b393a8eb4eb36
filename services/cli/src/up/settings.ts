import { freePort, LOOPBACK, type Setup, whyNotFree } from '@sessionboxer/provision';
import {
  type Environment,
  formatHostPort,
  type HostPort,
  INNER_SERVICE_NAMES,
  readConfig,
  type ServiceDefinition,
  wholeNumber,
} from '@sessionboxer/service-kit';
import { z } from 'zod';
import { CommandError } from '../report.js';
import { keptSecrets } from './secrets.js';

const DEFAULT_PORT = 4000;

/** Those that set-up gives, if the user does not. */
const PROVISIONED = new Set([
  'DOCKER_HOST',
  'SESSIONBOXER_DATABASE_URL',
  'SESSIONBOXER_REDIS_URL',
  'SESSIONBOXER_KAFKA_BROKERS',
  'SESSIONBOXER_BOX_IMAGE',
  'SESSIONBOXER_KIT_DIR',
]);

const publicListener = z.object({
  SESSIONBOXER_HOST: z.string().default(LOOPBACK),
  SESSIONBOXER_PORT: wholeNumber(1, 65_535).default(DEFAULT_PORT),
});

export interface Installation {
  /** Where this machine reaches the API. */
  readonly url: string;
  readonly adminKey: string;
  readonly env: Environment;
}

/** All settings but the provisioned ones, checked before anything slow is installed or started. */
export async function installationSettings(
  { env: given, stateDir }: Setup,
  services: readonly ServiceDefinition[],
): Promise<Installation> {
  const { host, port } = publicAddress(given);
  const url = localUrl(host, port);
  const defaults = {
    ...keptSecrets(stateDir),
    ...(await privateAddresses()),
    SESSIONBOXER_HOST: host,
    SESSIONBOXER_PORT: String(port),
    SESSIONBOXER_PUBLIC_URL: url,
    SESSIONBOXER_LOG_LEVEL: 'warn',
  };
  const chosen = Object.entries(given).filter(([, value]) => value?.trim());
  const env = { ...defaults, ...Object.fromEntries(chosen) };
  checkSettings(services, env);

  const obstacle = await whyNotFree(host, port);
  if (obstacle !== undefined) {
    throw new CommandError(
      `Cannot listen on port ${port} of ${host} (${obstacle}). ` +
        'Stop what is using it, or set SESSIONBOXER_PORT or SESSIONBOXER_HOST.',
    );
  }
  return { url, adminKey: env.SESSIONBOXER_ADMIN_KEY.trim(), env };
}

export function publicAddress(env: Environment): HostPort {
  const { SESSIONBOXER_HOST: host, SESSIONBOXER_PORT: port } = readConfig(publicListener, env);
  return { host, port };
}

/** Reports each bad setting once, however many services read it. */
export function checkSettings(
  services: readonly { readonly config: z.ZodType }[],
  env: Environment,
): void {
  const everyService = z.record(z.string(), z.string()).superRefine((given, context) => {
    const issues = services.flatMap(({ config }) => config.safeParse(given).error?.issues ?? []);
    const problems = new Map(issues.map(({ path, message }) => [String(path[0]), message]));
    for (const [name, message] of problems) {
      const comesLater = PROVISIONED.has(name) && !(name in given);
      if (!comesLater) context.addIssue({ code: 'custom', path: [name], message });
    }
  });
  readConfig(everyService, env);
}

export function localUrl(host: string, port: number): string {
  const listensEverywhere = host === '0.0.0.0' || host === '::';
  return `http://${formatHostPort({ host: listensEverywhere ? LOOPBACK : host, port })}`;
}

async function privateAddresses(): Promise<Record<string, string>> {
  const addresses: Record<string, string> = {};
  for (const name of INNER_SERVICE_NAMES) {
    const variable = `SESSIONBOXER_${name.toUpperCase().replace('-', '_')}_ADDRESS`;
    addresses[variable] = `${LOOPBACK}:${await freePort()}`;
  }
  return addresses;
}
