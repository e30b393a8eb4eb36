import { LIMITS } from '@sessionboxer/contracts';
import { z } from 'zod';
import { listOf, shortText } from '../input/fields.js';

const error = 'give the content in base64, with padding and without line breaks.';

// By a round trip, because a pattern for base64 overflows the stack on a long text.
const base64 = z
  .string({ error })
  .meta({ format: 'byte' })
  .transform((text, context) => {
    const content = Buffer.from(text, 'base64');
    if (content.toString('base64') !== text) context.addIssue(error);
    return content;
  });

const upload = z
  .strictObject({
    name: shortText.describe("The file's name, without a folder."),
    mediaType: shortText.default('application/octet-stream'),
    data: base64,
  })
  .transform(({ name, mediaType, data }) => ({ name, mediaType, content: data }));

export const uploads = listOf(upload, LIMITS.attachments);
