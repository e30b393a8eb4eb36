import ipaddr from 'ipaddr.js';
import type { HostPort } from '../config/settings.js';

export interface AddressRules {
  /** Names and addresses. No list lets a box reach these. */
  readonly controlPlane: readonly HostPort[];
  /** The non-public places that the operator allows, each by its name or its address. */
  readonly allowedPrivate: readonly HostPort[];
}

export type Verdict = 'allowed' | 'control_plane' | 'not_public';

/** `address` is what the target's name resolved to, and where the connection will go. */
export function judge(target: HostPort, address: string, rules: AddressRules): Verdict {
  const names = [canonical(target.host), canonical(address)];
  const onPort = (list: readonly HostPort[]): string[] =>
    list.filter(({ port }) => port === target.port).map(({ host }) => canonical(host));

  const isOurs = (host: string): boolean =>
    names.includes(host) || (isThisMachine(host) && isThisMachine(address));
  if (onPort(rules.controlPlane).some(isOurs)) return 'control_plane';
  if (isPublic(address) || onPort(rules.allowedPrivate).some((host) => names.includes(host))) {
    return 'allowed';
  }
  return 'not_public';
}

const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Anything with a special purpose is not, nor an IPv6 form that leads to an IPv4 address. */
export function isPublic(address: string): boolean {
  const parsed = ipaddr.process(address);
  return parsed.range() === 'unicast' && (parsed.kind() === 'ipv4' || parsed.match(GLOBAL_IPV6));
}

function isThisMachine(host: string): boolean {
  return ipaddr.isValid(host) && ['loopback', 'unspecified'].includes(ipaddr.process(host).range());
}

function canonical(host: string): string {
  return ipaddr.isValid(host)
    ? ipaddr.process(host).toString()
    : host.toLowerCase().replace(/\.$/, '');
}
