/** A failure whose message tells the user all there is to know, so it is shown without a stack. */
export class SetupError extends Error {
  override readonly name = 'SetupError';
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message || error.name : String(error);
}

/** By shape, because Node's own errors are not `instanceof Error` in another realm. */
export function hasCode(error: unknown, code: string): boolean {
  return typeof error === 'object' && error !== null && 'code' in error && error.code === code;
}
