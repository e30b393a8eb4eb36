import {
  existsSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';

import { AGENT_GID, AGENT_HOME, AGENT_UID, RUN_DIR } from '@sessionboxer/link';

const IN_MEMORY = `${RUN_DIR}/files`;

/** Only a link is on the disk: the content may be secret, and a fork must get its own. */
export function placeAgentFiles(files: Record<string, string>): void {
  rmSync(IN_MEMORY, { recursive: true, force: true });
  for (const [path, content] of Object.entries(files)) {
    const kept = join(IN_MEMORY, path);
    mkdirSync(dirname(kept), { recursive: true });
    writeFileSync(kept, content, { mode: 0o600 });
    lchownSync(kept, AGENT_UID, AGENT_GID);

    const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink && readlinkSync(path) === kept) continue;
    makeFolder(dirname(path));
    rmSync(path, { recursive: true, force: true });
    symlinkSync(kept, path);
  }
}

/** An agent writes more beside its configuration, so a folder in its home must be its own. */
function makeFolder(folder: string): void {
  if (existsSync(folder)) return;
  makeFolder(dirname(folder));
  mkdirSync(folder);
  if (folder.startsWith(`${AGENT_HOME}/`)) lchownSync(folder, AGENT_UID, AGENT_GID);
}
