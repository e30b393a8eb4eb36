/** A missing dependency fails a test; it never skips it. */
export function requiredSetting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. Run the tests with "npm test", which sets it.`);
  return value;
}
