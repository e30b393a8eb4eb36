import { setFlagsFromString } from 'node:v8';

/**
 * For a process that carries a link's bytes. By default V8 walks its whole heap after every 64 MB
 * of buffers, which in a download costs more than all the copying.
 */
export function collectBuffersCheaply(): void {
  setFlagsFromString('--external-memory-accounted-in-global-limit');
}
