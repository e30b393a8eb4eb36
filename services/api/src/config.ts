import { commonConfig, publicUrl, wholeNumber } from '@sessionboxer/service-kit';
import { z } from 'zod';

export const apiConfig = commonConfig.extend({
  SESSIONBOXER_HOST: z
    .union([z.ipv4(), z.ipv6(), z.hostname()], {
      error: 'give the address to listen on, such as 127.0.0.1 or 0.0.0.0.',
    })
    .default('127.0.0.1'),
  SESSIONBOXER_PORT: wholeNumber(1, 65_535).default(4_000),
  SESSIONBOXER_PUBLIC_URL: publicUrl.optional(),
});

export type ApiConfig = z.output<typeof apiConfig>;
