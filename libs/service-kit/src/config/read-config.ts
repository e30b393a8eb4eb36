import type { z } from 'zod';

export type Environment = Readonly<Record<string, string | undefined>>;

export class ConfigError extends Error {
  override readonly name = 'ConfigError';

  constructor(problems: readonly string[]) {
    super(['These settings need attention:', ...problems.map((line) => `  ${line}`)].join('\n'));
  }
}

/** Reports every bad setting at once, and never its value. A blank setting counts as unset. */
export function readConfig<Config>(schema: z.ZodType<Config>, env: Environment): Config {
  const given = Object.fromEntries(
    Object.entries(env)
      .map(([name, value]) => [name, value?.trim()] as const)
      .filter(([, value]) => value),
  );
  const result = schema.safeParse(given);
  if (result.success) return result.data;
  throw new ConfigError(
    result.error.issues.map(({ path, message }) => {
      const name = String(path[0]);
      return `${name} ${name in given ? 'is not valid' : 'is not set'}: ${message}`;
    }),
  );
}
