import {
  chmodSync,
  lchownSync,
  lstatSync,
  mkdirSync,
  readlinkSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';

import { AGENT_GID, AGENT_UID, RUN_DIR, WORKSPACE } from '@sessionboxer/link';

const FOLDER = `${WORKSPACE}/.sessionboxer`;
const FOLDER_MODE = 0o755;
const LINK = `${FOLDER}/session.json`;
/** Off the box's disk: it counts the snapshots, so each of them would otherwise change the box. */
const FILE = `${RUN_DIR}/session.json`;
const DRAFT = `${FILE}.new`;

/** Synchronous, because the answer to the MCP call that changed the file comes next on the link. */
export function writeSessionFile(json: string): void {
  rmSync(DRAFT, { recursive: true, force: true });
  writeFileSync(DRAFT, json, { flag: 'wx' });
  lchownSync(DRAFT, AGENT_UID, AGENT_GID);
  renameSync(DRAFT, FILE);
  mendFolder();
  mendLink();
}

// Whatever the agent has put in the place of either is removed, never followed. What is as it
// should be is not touched.

function mendFolder(): void {
  const folder = lstatSync(FOLDER, { throwIfNoEntry: false });
  if (!folder?.isDirectory()) {
    rmSync(FOLDER, { force: true });
    mkdirSync(FOLDER, { recursive: true });
  } else if (folder.uid === AGENT_UID && (folder.mode & 0o777) === FOLDER_MODE) return;
  lchownSync(FOLDER, AGENT_UID, AGENT_GID);
  chmodSync(FOLDER, FOLDER_MODE);
}

function mendLink(): void {
  const isLink = lstatSync(LINK, { throwIfNoEntry: false })?.isSymbolicLink();
  if (isLink && readlinkSync(LINK) === FILE) return;
  rmSync(LINK, { recursive: true, force: true });
  symlinkSync(FILE, LINK);
  lchownSync(LINK, AGENT_UID, AGENT_GID);
}
