import { Refused, type Shapes } from '@sessionboxer/sdk';
import { api, mayPass } from '../api/client.js';
import { save, saved } from '../api/saved.js';

export const MAX_FILES = 10;
export const MAX_FILE_BYTES = 20 * 1024 * 1024;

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

/** A message whose answer was lost may have arrived. Sent again, it has the same key, and so plays once. */
export async function send(id: string, { text, files, when }: Outgoing): Promise<void> {
  const [name, content] = [
    `unanswered ${id}`,
    JSON.stringify([text, when, files.map((it) => [it.name, it.size])]),
  ];
  const [, earlierKey, earlierContent] = /^(\S+) (.*)$/s.exec(saved(name)) ?? [];
  const key =
    (earlierContent === content && earlierKey) ||
    crypto.getRandomValues(new Uint32Array(4)).join('-');
  const attachments = await Promise.all(
    files.map(async (file) => ({
      name: file.name,
      mediaType: file.type || undefined,
      data: await inBase64(file),
    })),
  );
  save(name, `${key} ${content}`);
  try {
    const params = { path: { id }, header: { 'Idempotency-Key': key } };
    await api.POST('/v1/sessions/{id}/messages', { params, body: { text, when, attachments } });
  } catch (error) {
    if (error instanceof Refused && !mayPass(error)) save(name, '');
    throw error;
  }
  save(name, '');
}
