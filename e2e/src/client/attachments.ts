import type { Session } from './session.js';
import * as shapes from './shapes.js';

/** Sends a message with files, given by their names. Does not wait for the turn. */
export async function sendWith(
  { api, path }: Session,
  text: string,
  files: Record<string, string | Buffer>,
  when?: 'queue',
): Promise<shapes.Message> {
  const attachments = Object.entries(files).map(([name, content]) => ({
    name,
    data: Buffer.from(content).toString('base64'),
  }));
  return shapes.message.parse(
    await api.call('POST', `${path}/messages`, { text, attachments, when }),
  );
}

export function attachmentIdOf({ attachments }: shapes.Message, index = 0): string {
  const attachment = attachments[index];
  if (!attachment) throw new Error('The message has no such attachment.');
  return attachment.id;
}

export function download({ api, path }: Session, attachmentId: string): Promise<Response> {
  return api.fetch(`${path}/attachments/${attachmentId}`, {});
}
