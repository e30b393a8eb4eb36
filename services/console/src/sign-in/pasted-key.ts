/** A key as it was copied from a file or a terminal. */
export function pastedKey(text: string): string {
  const key = text.replace(/^[\s"']+|[\s"',]+$/g, '');
  if (/^[!-~]+$/.test(key)) return key;
  throw new Error('Give the key alone, without spaces or special characters.');
}
