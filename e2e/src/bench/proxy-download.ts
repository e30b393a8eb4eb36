import { randomBytes } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { execStream } from '@sessionboxer/docker';
import type { Session } from '../client/session.js';
import { boxOf, runInBox } from '../harness/docker.js';
import { median, timed } from './report.js';
import { type Bench, MANY_ROUNDS, MB, repeat } from './workload.js';

const CONTENT_BYTES = 300 * MB;
const CHUNK_BYTES = 64 * 1024;

/** Each round takes the same bytes into the same box: by a bare exec stream, then by the proxy. */
export async function proxyDownload({ tenant, web, report }: Bench): Promise<void> {
  const content = randomBytes(CONTENT_BYTES);
  const url = web.put('/bulk', content);
  const session = await tenant.start();
  const curl = (options: string): Promise<string> =>
    runInBox(
      session,
      `curl -sS -x 127.77.0.1:3128 ${options} -o /dev/null -w '%{size_download}' ${url}`,
    );

  const rounds = await repeat(
    async () => ({
      bare: await speedOf(() => byExecStream(session, content)),
      tunnel: await speedOf(() => curl('--proxytunnel')),
      plain: await speedOf(() => curl('')),
    }),
    MANY_ROUNDS,
  );
  web.put('/bulk', '');

  const bare = median(rounds.map((it) => it.bare));
  report.heading(
    `A download of ${CONTENT_BYTES / MB} MB, where a bare exec stream takes ${bare.toFixed(0)} MB/s`,
  );
  report.atLeast(
    'through a tunnel, as HTTPS',
    median(rounds.map((it) => it.tunnel)),
    bare / 2,
    'MB/s',
  );
  report.atLeast('as plain HTTP', median(rounds.map((it) => it.plain)), bare / 2, 'MB/s');
}

/** `download` gives the number of bytes that arrived in the box. */
async function speedOf(download: () => Promise<string>): Promise<number> {
  const [arrived, ms] = await timed(download);
  if (Number(arrived) !== CONTENT_BYTES) throw new Error(`The download ended with: ${arrived}`);
  return CONTENT_BYTES / MB / (ms / 1_000);
}

async function byExecStream(session: Session, content: Buffer): Promise<string> {
  const stream = await execStream(await boxOf(session), ['wc', '-c']);
  for (let start = 0; start < content.length; start += CHUNK_BYTES)
    stream.write(content.subarray(start, start + CHUNK_BYTES));
  return text(stream.end());
}
