import type { Docker } from '@sessionboxer/docker';
import type { Helper } from './helper/helper.js';
import type { LayersOptions } from './model.js';
import type { Store } from './stores/store.js';

/** One engine, with the means to read its layers. */
export interface Host {
  readonly docker: Docker;
  readonly options: LayersOptions;
  readonly store: Store;
  readonly helper: Helper;
}
