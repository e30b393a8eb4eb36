import { launchChromium, Visit } from '../harness/browser.js';
import { median, timed } from './report.js';
import { type Bench, withTranscript, type Workload } from './workload.js';

const ROUNDS = 11;
const MAX_NODES = 1_500;

export const CONSOLE_WORKLOADS = new Map<string, Workload>([['transcript', openTranscript]]);

/** Looks at each frame. Playwright's own waits look less and less often. */
const onceShown = (title: string): string => `new Promise(function look(resolve) {
  const isIt = (it) => it.textContent === '${title}' && it.checkVisibility({ visibilityProperty: true });
  if ([...document.querySelectorAll('.block .clipped')].some(isIt)) resolve();
  else requestAnimationFrame(() => look(resolve));
})`;

/** From asking for the page until its last entry is shown. Each entry is a block of its own. */
async function openTranscript({ tenant, report }: Bench): Promise<void> {
  const chats = await Array.fromAsync([100_000, 1_000], async (entries) => {
    const session = await withTranscript(tenant, entries);
    return { id: session.id, entries, times: new Array<number>() };
  });
  await using browser = await launchChromium();
  await using visit = await Visit.signedIn(browser, tenant.api);
  const { page } = visit;

  for (let round = 0; round <= ROUNDS; round++) {
    for (const { id, entries, times } of chats.toReversed()) {
      const [, ms] = await timed(async () => {
        await page.goto(`/sessions/${id}`);
        await page.evaluate(onceShown(String(entries)));
      });
      if (round > 0) times.push(ms);
    }
  }
  const [longMs = NaN, shortMs = NaN] = chats.map(({ times }) => median(times));
  report.heading('Opening a transcript of 100,000 entries in Chromium');
  report.slower('Against one of 1,000', longMs, shortMs, 1.5);

  let nodes = 0;
  await page.getByRole('log').hover();
  while (Number(await page.locator('.block .clipped').first().textContent()) > 98_000) {
    await page.mouse.wheel(0, -3_000);
    nodes = Math.max(nodes, await page.locator('*').count());
  }
  report.atMost('DOM, scrolling 2,000 back', nodes, MAX_NODES, 'nodes');
}
