import { setting } from '../directories.js';
import { aptInstall } from '../installers/apt.js';
import type { Setup } from '../setup.js';
import { firstAvailable } from '../sources.js';
import { findPrograms, firstWithVersion } from '../system/programs.js';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'Google Chrome'];
const ON_MACOS = '/Applications/Google Chrome.app/Contents/MacOS';
/** The first with `light-dark()` and `field-sizing`. */
const LEAST_VERSION = 123;

/** Gives the program. */
export function provideChromium(setup: Setup): Promise<string> {
  const installed = (): Promise<string | undefined> =>
    firstWithVersion(
      NAMES.flatMap((name) => findPrograms(setup.env, name, [ON_MACOS])),
      ({ major }) => major >= LEAST_VERSION,
    );
  return firstAvailable(setup, {
    name: 'Chromium',
    sources: [
      () => setting(setup.env, 'SESSIONBOXER_TEST_CHROMIUM'),
      installed,
      async () =>
        (await aptInstall(setup, 'chromium', 'fonts-noto-color-emoji')) ? installed() : undefined,
    ],
    advice: 'Install Chromium or Chrome, or set SESSIONBOXER_TEST_CHROMIUM to its program.',
  });
}
