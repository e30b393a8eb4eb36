// An attachment lives for as long as a row of `attachment_uses` names it. That table is no read
// model, because a use can outlive its session's events: a fork may still show the message.
import { fromBinary, toBinary } from '@bufbuild/protobuf';
import {
  type Attachment,
  present,
  type Prompt,
  Refusal,
  type Upload,
  UploadSchema,
} from '@sessionboxer/contracts';
import { bytes, type Transaction } from '@sessionboxer/event-store';
import { z } from 'zod';

/** In place of a position in the transcript. */
export const NOT_PLAYED = 0;

const SEGMENT_WITH_USE = `
  SELECT FROM transcript_segments shown
  WHERE shown.tenant_id = $1 AND source_id = used.session_id AND entry > skip AND entry <= length`;

export async function storeAttachments(
  { sql, tenantId }: Transaction,
  attachments: readonly Attachment[],
  uploads: readonly Upload[],
): Promise<void> {
  for (const [index, { id }] of attachments.entries()) {
    const upload = toBinary(UploadSchema, present(uploads[index], 'upload'));
    await sql.run('INSERT INTO attachments VALUES ($1, $2, $3)', [
      tenantId,
      id,
      Buffer.from(upload),
    ]);
  }
}

export async function noteUses(
  { sql, tenantId }: Transaction,
  sessionId: string,
  { attachments }: Prompt,
  entry: number,
): Promise<void> {
  if (attachments.length === 0) return;
  await sql.run(
    'INSERT INTO attachment_uses SELECT $1, unnest($2::uuid[]), $3, $4 ON CONFLICT DO NOTHING',
    [tenantId, attachments.map(({ id }) => id), sessionId, entry],
  );
}

export async function readAttachment(
  { sql, tenantId }: Transaction,
  sessionId: string,
  id: string,
): Promise<Upload> {
  const [row] = await sql.rows(
    z.object({ upload: bytes }),
    `SELECT upload FROM attachments WHERE tenant_id = $1 AND id = $2 AND EXISTS (
       SELECT FROM attachment_uses used WHERE used.tenant_id = $1 AND attachment_id = $2
         AND (used.session_id = $3 OR EXISTS (${SEGMENT_WITH_USE} AND shown.session_id = $3))
     )`,
    [tenantId, id, sessionId],
  );
  if (row) return fromBinary(UploadSchema, row.upload);
  throw new Refusal('not_found', 'attachment_not_found', 'This session has no such attachment.');
}

/** Ends the uses of deleted sessions that no fork shows, and erases what nobody else uses. */
export async function eraseUnusedAttachments({ sql, tenantId }: Transaction): Promise<void> {
  const released = await sql.rows(
    z.object({ attachment_id: z.string() }),
    `DELETE FROM attachment_uses used WHERE tenant_id = $1
       AND NOT EXISTS (SELECT FROM sessions WHERE tenant_id = $1 AND id = used.session_id)
       AND NOT EXISTS (${SEGMENT_WITH_USE})
     RETURNING attachment_id`,
    [tenantId],
  );
  if (released.length === 0) return;
  // So that of two users who leave at once, the second sees that the first has left.
  await sql.lock(`attachments/${tenantId}`);
  await sql.run(
    `DELETE FROM attachments WHERE tenant_id = $1 AND id = ANY($2::uuid[])
       AND NOT EXISTS (SELECT FROM attachment_uses WHERE tenant_id = $1 AND attachment_id = id)`,
    [tenantId, released.map((use) => use.attachment_id)],
  );
}
