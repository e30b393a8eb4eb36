import { commonConfig, wholeNumber } from '@sessionboxer/service-kit';
import type { z } from 'zod';

export const policyConfig = commonConfig.extend({
  SESSIONBOXER_APPROVAL_SECONDS: wholeNumber(1, 86_400).default(600),
  SESSIONBOXER_TOOL_CALLS_PER_MINUTE: wholeNumber(1, 60_000).default(600),
});

export type PolicyConfig = z.output<typeof policyConfig>;
