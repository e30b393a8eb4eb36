import { z } from 'zod';

export interface HostPort {
  /** In lower case, and an IPv6 address without its brackets. */
  readonly host: string;
  readonly port: number;
}

const HOST_PORT = /^(?:\[([0-9a-f:.]+)\]|([a-z0-9._-]+)):(\d{1,5})$/i;

export const hostPort = z.string().transform((text, context): HostPort => {
  const [, ipv6, name, digits] = HOST_PORT.exec(text) ?? [];
  const [host, port] = [ipv6 ?? name, Number(digits)];
  if (host !== undefined && port >= 1 && port <= 65_535) return { host: host.toLowerCase(), port };
  context.addIssue('give a host and a port, such as git.example.com:443.');
  return z.NEVER;
});

export function formatHostPort({ host, port }: HostPort): string {
  return host.includes(':') ? `[${host}]:${port}` : `${host}:${port}`;
}

/** Separated by commas or spaces. Unset is empty. */
export function listOf<Item>(item: z.ZodType<Item, string>): z.ZodType<Item[]> {
  return z
    .string()
    .default('')
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(item));
}

export function wholeNumber(least: number, most: number): z.ZodType<number> {
  const error = `give a whole number from ${least} to ${most}.`;
  return z.coerce.number({ error }).int({ error }).min(least, { error }).max(most, { error });
}

export const secret = z
  .string({ error: 'give 32 or more characters, such as the output of `openssl rand -hex 24`.' })
  .min(32);

export const masterKey = z
  .string({ error: 'give 32 bytes in base64, such as the output of `openssl rand -base64 32`.' })
  .regex(/^[A-Za-z0-9+/_-]{43}=?$/)
  .transform((text) => Buffer.from(text, 'base64'));

export const publicUrl = z
  .url({ protocol: /^https?$/, error: 'give the URL at which people reach the API.' })
  .transform((url) => url.replace(/\/+$/, ''));
