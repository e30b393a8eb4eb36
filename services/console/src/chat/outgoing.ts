import type { Shapes } from '@sessionboxer/sdk';
import { api, mayPass, newKey } from '../api/client.js';
import { save, saved } from '../api/saved.js';

export interface Outgoing {
  readonly text: string;
  readonly files: readonly File[];
  readonly when: NonNullable<Shapes['NewMessage']['when']>;
}

function inBase64(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () =>
      resolve(
        typeof reader.result === 'string' ? reader.result.replace(/^data:.*?(;base64,|$)/, '') : '',
      );
    reader.onerror = () => reject(new Error(`${file.name} cannot be read. Attach it again.`));
    reader.readAsDataURL(file);
  });
}

const WHENS = ['now', 'queue', 'interrupt'] as const;
const unansweredName = (id: string): string => `unanswered ${id}`;

/** The same text is a new message once its draft has been emptied. */
export function forgetUnanswered(id: string): void {
  save(unansweredName(id), '');
}

/** A message whose answer was lost may have arrived. It is sent again just as before, and so plays once. */
export async function send(id: string, { text, files, when }: Outgoing): Promise<void> {
  const content = JSON.stringify([text, files.map((it) => [it.name, it.size])]);
  const earlier = /^(\S+) (\S+) (.*)$/s.exec(saved(unansweredName(id)));
  const [, key = newKey(), earlierWhen] = earlier?.[3] === content ? earlier : [];
  const attachments = await Promise.all(
    files.map(async (file) => ({
      name: file.name,
      mediaType: file.type || undefined,
      data: await inBase64(file),
    })),
  );
  const body = { text, attachments, when: WHENS.find((it) => it === earlierWhen) ?? when };
  save(unansweredName(id), `${key} ${body.when} ${content}`);
  try {
    const params = { path: { id }, header: { 'Idempotency-Key': key } };
    await api.POST('/v1/sessions/{id}/messages', { params, body });
  } catch (error) {
    if (!mayPass(error)) forgetUnanswered(id);
    throw error;
  }
  forgetUnanswered(id);
}
