import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { contracts } from './contracts.js';

for (const contract of Object.values(await contracts())) {
  const { path, current } = contract;
  const breaches = existsSync(path) ? contract.breaches(readFileSync(path)) : [];
  if (breaches.length === 0) writeFileSync(path, current);
  else {
    console.error(
      [`${path} is left as it is, because this would break it:`, ...breaches].join('\n  '),
    );
    process.exitCode = 1;
  }
}
