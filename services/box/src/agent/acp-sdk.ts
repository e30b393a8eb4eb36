import type * as Sdk from '@agentclientprotocol/sdk';

let loaded: typeof Sdk | undefined;

/** It takes half of the daemon's start, so it is loaded while the agent's program starts. */
export async function loadAcpSdk(): Promise<typeof Sdk> {
  return (loaded ??= await import('@agentclientprotocol/sdk'));
}

/** Whether it is an agent's answer to a request. */
export function isRequestError(error: unknown): error is Sdk.RequestError {
  return loaded !== undefined && error instanceof loaded.RequestError;
}
