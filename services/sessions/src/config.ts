import { boxSize, commonConfig, listOf, publicUrl, wholeNumber } from '@sessionboxer/service-kit';
import { z } from 'zod';

const imageName = z
  .string({ error: 'give the name of an image, such as debian:12.' })
  .regex(/^[a-z0-9][\w./:@-]*$/);

export const sessionsConfig = commonConfig.extend({
  SESSIONBOXER_PUBLIC_URL: publicUrl,
  SESSIONBOXER_BOX_IMAGE: imageName,
  SESSIONBOXER_ALLOWED_IMAGES: listOf(imageName),
  ...boxSize,
  SESSIONBOXER_HANDOFF_SECONDS: wholeNumber(1, 86_400).default(600),
});

export type SessionsConfig = z.output<typeof sessionsConfig>;
