import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Compares the lock file with the record that npm writes at the end of every install. */
export function dependenciesAreCurrent(repository) {
  const record = join(repository, 'node_modules/.package-lock.json');
  if (!existsSync(record)) return false;
  const installed = packagesIn(record);
  return Object.entries(packagesIn(join(repository, 'package-lock.json')))
    .filter(([path]) => path.includes('node_modules/'))
    .every(([path, locked]) =>
      // An optional package may be for another platform.
      path in installed ? installed[path].version === locked.version : locked.optional,
    );
}

function packagesIn(lockFile) {
  return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
}
