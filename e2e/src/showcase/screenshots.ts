// Renews the README's picture. Given a folder, it also saves every page there, in each look.
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Tenant } from '../client/tenant.js';
import { launchChromium, NARROW, Visit, WIDE } from '../harness/browser.js';
import { openRig } from '../harness/rig.js';
import { fillShowcase, OPERATOR_PAGES, type Pages } from './showcase.js';

const README_PICTURE = fileURLToPath(new URL('../../../docs/console.png', import.meta.url));
const [folder] = process.argv.slice(2);

await using rig = await openRig();
await using browser = await launchChromium();
const tenant = await Tenant.create(rig.stack.operator, 'Payments');
await using visit = await Visit.signedIn(browser, tenant.api);

async function saveAll(pages: Pages): Promise<void> {
  if (folder === undefined) return;
  for (const [width, size] of Object.entries({ wide: WIDE, narrow: NARROW })) {
    await visit.page.setViewportSize(size);
    for (const [name, place] of Object.entries(pages)) {
      await visit.show(...place);
      for (const colorScheme of ['dark', 'light'] as const) {
        await visit.page.emulateMedia({ colorScheme });
        await visit.page.screenshot({
          path: join(resolve(folder), `${name}-${width}-${colorScheme}.png`),
        });
      }
    }
  }
  await visit.page.setViewportSize(WIDE);
}

await saveAll({ welcome: ['/', 'Without a token'] });
const pages = await fillShowcase(tenant, rig.model, rig.web.url);
await visit.show(...(pages['chat'] ?? ['/', '']));
await visit.page.screenshot({ path: README_PICTURE });
await visit.openOperatorPages(rig.stack.operator);
await saveAll({ ...pages, ...OPERATOR_PAGES });
