import type { Setup } from '@sessionboxer/provision';
import { bodyOf, Sessionboxer } from '@sessionboxer/sdk';
import { CommandError } from '../report.js';
import { dropEarlierKeys, keptSecrets, replaceMasterKey } from './secrets.js';
import type { Installation } from './settings.js';

const KEY_SETTINGS = ['SESSIONBOXER_MASTER_KEY', 'SESSIONBOXER_EARLIER_MASTER_KEYS'];

/** Both keys are on disk before anything is sealed anew, so it may be cut off at any point. */
export function beginRotation(setup: Setup): void {
  const setting = keyFromEnvironment(setup);
  if (setting !== undefined) {
    throw new CommandError(
      `${setting} is set, so the key is not this home's own. Unset it, or rotate the key ` +
        'in your settings as docs/secrets.md says.',
    );
  }
  replaceMasterKey(setup.stateDir);
}

/** At every start, so that a rotation that was cut off is finished by the next. */
export async function finishRotation(setup: Setup, { url, adminKey }: Installation): Promise<void> {
  const hasBegun = keptSecrets(setup.stateDir).SESSIONBOXER_EARLIER_MASTER_KEYS !== undefined;
  if (!hasBegun || keyFromEnvironment(setup) !== undefined) return;
  const operator = new Sessionboxer({ url, apiKey: adminKey });
  const { earlier } = await bodyOf(operator.api.POST('/v1/admin/master-key/reseal'));
  if (earlier > 0) {
    setup.progress.say(`The earlier master key is kept: ${earlier} stored secrets still need it.`);
    return;
  }
  dropEarlierKeys(setup.stateDir);
  setup.progress.say('The master key is rotated. Back up secrets.json again.');
}

function keyFromEnvironment({ env }: Setup): string | undefined {
  return KEY_SETTINGS.find((name) => env[name]?.trim());
}
