import { z } from 'zod';

/** PostgreSQL refuses a payload of 8,000 bytes. The rest is for the other fields. */
const MAX_TOUCHED_BYTES = 7_800;

const notice = z.object({
  /** The sender's `processId`. */
  from: z.string().regex(/^-?\d+$/),
  /** Each is a tenant's id, a space and a name. */
  touched: z.array(z.string()),
  /** The sender stops, and has told all. */
  isLast: z.boolean(),
});

/** What one replica tells the others by `NOTIFY`. */
export type Notice = z.infer<typeof notice>;

/** As few payloads as will hold it, and at least one. */
export function encodeNotice({ from, touched, isLast }: Notice): string[] {
  const payloads: string[] = [];
  let part: string[] = [];
  let partBytes = 0;
  for (const touch of touched) {
    const bytes = Buffer.byteLength(JSON.stringify(touch)) + 1;
    if (partBytes + bytes > MAX_TOUCHED_BYTES) {
      payloads.push(JSON.stringify({ from, touched: part, isLast: false }));
      [part, partBytes] = [[], 0];
    }
    part.push(touch);
    partBytes += bytes;
  }
  return [...payloads, JSON.stringify({ from, touched: part, isLast })];
}

/** Any client of the database may notify, so a payload may be no notice. */
export function decodeNotice(payload: string): Notice | undefined {
  try {
    return notice.parse(JSON.parse(payload));
  } catch {
    return undefined;
  }
}
