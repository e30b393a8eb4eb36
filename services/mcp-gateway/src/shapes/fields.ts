import { type Timestamp, timestampDate } from '@bufbuild/protobuf/wkt';
import { LIMITS, present } from '@sessionboxer/contracts';
import { z } from 'zod';

/** Agents' MCP clients give up at 60 s, and every call is answered within 25. */
export const MAX_WAIT_SECONDS = 20;

export function text(maxLength: number): z.ZodString {
  return z.string().min(1).max(maxLength);
}

export const title = text(LIMITS.titleLength);
export const prompt = text(20_000);
export const provider = text(200).describe('The agent, such as claude-code, codex or shell.');
export const sessionRef = text(100).describe(
  "A session's id, or an unambiguous start of it, of 6 or more characters.",
);
export const timeout = z.number().min(1).max(MAX_WAIT_SECONDS).default(15).describe('In seconds.');

export const repos = z
  .array(
    z
      .strictObject({
        name: text(100).optional().describe('Its folder under /workspace.'),
        source: z.strictObject({
          type: z.literal('git'),
          url: text(2_000),
          ref: text(1_000).optional(),
        }),
      })
      .transform(({ name, source: { url, ref } }) => ({ name, url, ref })),
  )
  .max(LIMITS.repos);

export function presentTime(timestamp: Timestamp | undefined): string {
  return timestampDate(present(timestamp, 'time')).toISOString();
}

/** The public word for a protobuf enum's value, from its name. */
export function wordOf(name: string): string {
  return name.toLowerCase();
}
