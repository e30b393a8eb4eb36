import { EgressReason, Refusal } from '@sessionboxer/contracts';
import { formatHostPort, type HostPort } from '../config/settings.js';

const MAX_NAME_LENGTH = 253;

const EXPLANATIONS = {
  [EgressReason.NOT_ALLOWED]:
    "is not on the tenant's allow-list. To allow it, add it to allowedHosts with PATCH /v1/settings.",
  [EgressReason.NOT_PUBLIC]:
    'is not a public address. The operator can list it in SESSIONBOXER_ALLOW_PRIVATE.',
  [EgressReason.CONTROL_PLANE]: 'is Sessionboxer itself, which no box or webhook may reach.',
} as const;

export class RefusedPlace extends Refusal {
  readonly place: HostPort;

  constructor(
    { host, port }: HostPort,
    readonly reason: keyof typeof EXPLANATIONS,
  ) {
    // A person reads the name in the chat, where it must not pass for words of ours.
    const place = { host: host.slice(0, MAX_NAME_LENGTH).replace(/[^\w.:-]/g, '?'), port };
    super('forbidden', 'egress_refused', `${formatHostPort(place)} ${EXPLANATIONS[reason]}`);
    this.place = place;
  }

  /** A slip of quoting makes a program take a token for a host, in lower case. */
  without(secrets: readonly string[]): RefusedPlace {
    const { host, port } = this.place;
    const isSecret = secrets.some((it) => host.toLowerCase().includes(it.toLowerCase()));
    return isSecret ? new RefusedPlace({ host: 'a-secret.invalid', port }, this.reason) : this;
  }
}
