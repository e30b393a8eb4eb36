import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { dockerHost } from '@sessionboxer/docker';
import { commonConfig, hostPort, listOf, publicUrl, wholeNumber } from '@sessionboxer/service-kit';
import { z } from 'zod';

export const runtimeConfig = commonConfig.extend({
  DOCKER_HOST: dockerHost,
  SESSIONBOXER_PUBLIC_URL: publicUrl,
  SESSIONBOXER_REDIS_URL: z.string().optional(),
  SESSIONBOXER_KIT_DIR: z
    .string({ error: 'give the folder of a kit, which "npm start" builds.' })
    .refine((folder) => existsSync(join(folder, 'VERSION'))),
  SESSIONBOXER_BOX_IMAGE: z.string({ error: 'give the name of an image, such as debian:12.' }),
  SESSIONBOXER_ALLOW_PRIVATE: listOf(hostPort),
  SESSIONBOXER_BOX_MEMORY_MB: wholeNumber(128, 1_048_576).default(4_096),
  SESSIONBOXER_BOX_CPUS: z.coerce
    .number({ error: 'give a number of cores from 0.1 to 1024.' })
    .min(0.1)
    .max(1_024)
    .default(2),
  SESSIONBOXER_BOX_PIDS: wholeNumber(64, 1_000_000).default(2_048),
  SESSIONBOXER_BOX_RUNTIME: z.string().optional(),
  SESSIONBOXER_AGENT_MIRROR: z
    .url({ protocol: /^https?$/, error: 'give an http or https URL.' })
    .optional(),
  SESSIONBOXER_TURN_SILENCE_SECONDS: wholeNumber(1, 604_800).default(3_600),
  SESSIONBOXER_DRAIN_SECONDS: wholeNumber(0, 3_600).default(60),
});

export type RuntimeConfig = z.output<typeof runtimeConfig>;
