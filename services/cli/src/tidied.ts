const OURS = /^(SESSIONBOXER_|DOCKER_HOST$)/;

/** A value as it was pasted, or as a file of settings has it: with spaces, a line end or quotes. */
export function tidied(text = ''): string {
  return text
    .trim()
    .replace(/^(["'])(.*)\1$/s, '$2')
    .trim();
}

/** `docker run --env-file` and the like pass on quotes, and a file's byte order mark in a name. */
export function tidySettings(env: NodeJS.ProcessEnv): void {
  for (const [name, value] of Object.entries(env))
    if (OURS.test(name.trim())) env[name.trim()] = tidied(value);
}
