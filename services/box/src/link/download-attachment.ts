import { constants } from 'node:http2';
import { addAbortSignal } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';

import type { Attachment } from '@sessionboxer/contracts';
import { ATTACHMENT_HEADER, LINK_ROUTES } from '@sessionboxer/link';

import { withDeadline } from '../system/countdown.js';
import { type Link, statusOf } from './link.js';

const PATIENCE_MS = 5 * 60_000;
const RETRY_MS = 250;

/** Tries again while the link or the control plane is down. */
export function downloadAttachment(
  link: Link,
  attachment: Attachment,
  cancel: AbortSignal,
): Promise<Buffer> {
  return withDeadline(PATIENCE_MS, async (deadline) => {
    while (!cancel.aborted && !deadline.aborted) {
      const signal = AbortSignal.any([cancel, deadline]);
      const content = await attempt(link, attachment, signal).catch(() => undefined);
      if (content === 'gone') throw new Error('it is no longer stored');
      // A stream that was cut can look like one that ended.
      if (content?.length === attachment.sizeBytes) return content;
      await delay(RETRY_MS);
    }
    throw new Error('the control plane did not send it');
  });
}

async function attempt(
  link: Link,
  { id }: Attachment,
  signal: AbortSignal,
): Promise<Buffer | 'gone' | undefined> {
  const stream = await link.open(LINK_ROUTES.attachment, signal, { [ATTACHMENT_HEADER]: id });
  addAbortSignal(signal, stream).end();
  const status = await statusOf(stream, signal);
  if (status === constants.HTTP_STATUS_OK) return buffer(stream);
  stream.destroy();
  return status === constants.HTTP_STATUS_NOT_FOUND ? 'gone' : undefined;
}
