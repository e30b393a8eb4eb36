import { type ImageDefaults, Refusal } from '@sessionboxer/contracts';
import { z } from 'zod';

/** A container has these from its image, and keeps them when Docker loses that. */
export const inheritedConfig = z.object({
  Env: z.array(z.string()).nullish(),
  WorkingDir: z.string().nullish(),
  Labels: z.record(z.string(), z.string()).nullish(),
});

/** An imported image has no config but what these Dockerfile instructions give it. */
export function importChanges(
  { Env, WorkingDir, Labels }: z.output<typeof inheritedConfig>,
  { user, entrypoint, command }: ImageDefaults,
): string[] {
  return [
    ...(user ? [`USER ${quoted(user)}`] : []),
    ...(WorkingDir ? [`WORKDIR ${quoted(WorkingDir)}`] : []),
    ...(entrypoint.length > 0 ? [`ENTRYPOINT ${JSON.stringify(entrypoint)}`] : []),
    ...(command.length > 0 ? [`CMD ${JSON.stringify(command)}`] : []),
    ...(Env ?? []).map(envChange),
    ...Object.entries(Labels ?? {}).map(
      ([name, value]) => `LABEL ${quoted(name)}=${quoted(value.replaceAll('\n', ' '))}`,
    ),
  ];
}

function envChange(variable: string): string {
  const [name = '', ...value] = variable.split('=');
  if (variable.includes('\n')) {
    const message = `The image's variable ${name} has a line break, which Docker cannot import. Start a session on an image without it.`;
    throw new Refusal('conflict', 'environment_not_importable', message);
  }
  return `ENV ${quoted(name)}=${quoted(value.join('='))}`;
}

function quoted(text: string): string {
  return `"${text.replaceAll(/["$\\]/g, '\\$&')}"`;
}
