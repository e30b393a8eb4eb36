/** What a token says of itself, unverified. Undefined if it is no JSON Web Token. */
export function claimsOf(token: string): unknown {
  const [, claims] = /^eyJ[\w-]+\.([\w-]+)\.[\w-]*$/.exec(token) ?? [];
  try {
    return JSON.parse(Buffer.from(claims ?? '', 'base64url').toString());
  } catch {
    return undefined;
  }
}
