import { Code, ConnectError } from '@connectrpc/connect';
import { Refusal, RefusalDetailSchema, type RefusalKind } from '@sessionboxer/contracts';

const CODES: readonly (readonly [RefusalKind, Code])[] = [
  ['invalid', Code.InvalidArgument],
  ['unauthenticated', Code.Unauthenticated],
  ['forbidden', Code.PermissionDenied],
  ['not_found', Code.NotFound],
  ['conflict', Code.FailedPrecondition],
  ['unavailable', Code.Unavailable],
];

export function toRpcError({ kind, message, code, field }: Refusal): ConnectError {
  const status = CODES.find(([candidate]) => candidate === kind)?.[1];
  return new ConnectError(message, status, undefined, [
    { desc: RefusalDetailSchema, value: { code, field } },
  ]);
}

/** Marks a fault in the service's own code, as opposed to a connection that broke. */
export const FAULT_HEADER = 'service-fault';

/** A refusal comes out of a call as it went in. A service that cannot be reached is one too. */
export function fromRpcError(error: ConnectError, service: string): Error {
  const [detail] = error.findDetails(RefusalDetailSchema);
  const kind = CODES.find(([, status]) => status === error.code)?.[0];
  if (detail && kind) return new Refusal(kind, detail.code, error.rawMessage, detail.field);
  if (error.metadata.has(FAULT_HEADER)) return error;
  const message = `The ${service} service is not answering (${error.rawMessage}). Try again shortly.`;
  return new Refusal('unavailable', 'service_unavailable', message);
}

/** The call ended without the service's answer, and not because its time was up. */
export function isConnectionFailure(error: unknown): boolean {
  return (
    error instanceof ConnectError &&
    error.code !== Code.DeadlineExceeded &&
    !error.metadata.has(FAULT_HEADER) &&
    error.findDetails(RefusalDetailSchema).length === 0
  );
}

/** A call for a stream that is cancelled before its body is sent arrives without a message. */
export function isCutOff(error: unknown): boolean {
  return (
    error instanceof ConnectError &&
    error.code === Code.Unimplemented &&
    error.rawMessage.includes('missing input message')
  );
}
