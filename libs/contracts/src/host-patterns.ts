import type { Settings } from './gen/tenants/v1/service_pb.js';
import { Refusal } from './refusal.js';

const ANY_HOST = '*';
const PATTERN = /^(\*|(\*\.)?([^\s*:/\\?#@%[\]]+)|(\[[\da-f:.]+\]))(?::(\d{1,5}))?$/i;
const NAME = /^[\w-]+(\.[\w-]+)*$/;
const IPV4 = /^[\d.]+$/;

export function allowedHostsOf({ allowedHosts }: Settings): string[] {
  return allowedHosts?.patterns ?? [ANY_HOST];
}

/** The allow-list as it is stored: each host spelled as `allowsHost` compares it. */
export function checkedHostPatterns(patterns: readonly string[]): string[] {
  const checked = patterns.map((pattern, index) => {
    const spelled = spelledPattern(pattern.trim());
    if (spelled !== undefined) return spelled;
    throw Refusal.invalidField(
      `allowedHosts.${index}`,
      'give a host without a scheme or path, such as example.com, *.example.com, example.com:8443 or *.',
    );
  });
  return [...new Set(checked)];
}

/** `*.example.com` covers every name below example.com, and not that name itself. */
export function allowsHost(
  patterns: readonly string[],
  target: { host: string; port: number },
): boolean {
  const host = spelledHost(target.host.includes(':') ? `[${target.host}]` : target.host);
  const onPort = `:${target.port}`;
  return patterns.some((pattern) => {
    const wanted = pattern.endsWith(onPort) ? pattern.slice(0, -onPort.length) : pattern;
    if (wanted === ANY_HOST) return true;
    return wanted.startsWith('*.') ? host?.endsWith(wanted.slice(1)) === true : host === wanted;
  });
}

function spelledPattern(pattern: string): string | undefined {
  const [, whole, wildcard = '', name, ipv6, digits] = PATTERN.exec(pattern) ?? [];
  const host = whole === ANY_HOST ? whole : spelledHost(name ?? ipv6 ?? '');
  if (host === undefined || (wildcard && IPV4.test(host))) return undefined;
  if (digits === undefined) return wildcard + host;
  const port = Number(digits);
  return port >= 1 && port <= 65_535 ? `${wildcard}${host}:${port}` : undefined;
}

/** As in a URL: lower case, Punycode, and one form for each address. */
function spelledHost(text: string): string | undefined {
  const host = URL.parse(`http://${text}`)?.hostname.replace(/\.$/, '') ?? '';
  return NAME.test(host) || host.startsWith('[') ? host : undefined;
}
