import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

import { RUN_DIR } from '@sessionboxer/link';

type Files = Readonly<Record<string, string>>;

/** Writes those that differ from `before`. A program that reads one never finds half of it. */
export function writeRunFiles(files: Files, before: Files = {}): void {
  for (const [name, content] of Object.entries(files)) {
    if (before[name] === content) continue;
    const path = `${RUN_DIR}/${name}`;
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(`${path}.new`, content);
    renameSync(`${path}.new`, path);
  }
}
