import { create } from '@bufbuild/protobuf';
import {
  type Attachment,
  AttachmentSchema,
  type Caller,
  callerOfStep,
  LIMITS,
  Refusal,
  type Upload,
} from '@sessionboxer/contracts';

const MAX_NAME_BYTES = 255;
/** Docker takes a file whose name begins with `.wh.` for the deletion of another. */
const BAD_NAME = /^\.{0,2}$|^\.wh\.|[/\\\p{Cc}\p{Cs}]/u;
const MEDIA_TYPE = /^[\w.+-]{1,127}\/[\w.+-]{1,127}$/;

/** What events say of the uploads. Their ids follow from the request, so a repeat has the same. */
export function attachmentsOf(caller: Caller, uploads: readonly Upload[]): Attachment[] {
  const bytes = uploads.reduce((sum, { content }) => sum + content.length, 0);
  if (uploads.length > LIMITS.attachments || bytes > LIMITS.attachmentBytes) {
    throw Refusal.invalidField(
      'attachments',
      `give at most ${LIMITS.attachments}, of ${LIMITS.attachmentBytes} bytes in all.`,
    );
  }
  return uploads.map(({ name, mediaType, content }, index) => {
    const field = `attachments.${index}`;
    if (BAD_NAME.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES) {
      throw Refusal.invalidField(
        `${field}.name`,
        `give a file's name of 1 to ${MAX_NAME_BYTES} bytes, with no slash or control character, ` +
          'that does not begin with ".wh.".',
      );
    }
    if (!MEDIA_TYPE.test(mediaType)) {
      throw Refusal.invalidField(`${field}.mediaType`, 'give a type such as image/png, or none.');
    }
    const id = callerOfStep(caller, field).requestId;
    return create(AttachmentSchema, { id, name, mediaType, sizeBytes: content.length });
  });
}
