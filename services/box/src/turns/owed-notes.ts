// Notes that came with a slash command, and wait for a plain message. They are in a file, as the
// agent's memory is, so that they follow the conversation through a stop, a fork and a rewind.
import { lstatSync, readFileSync, rmSync, writeFileSync } from 'node:fs';

import { AGENT_HOME } from '@sessionboxer/link';
import * as z from 'zod';

import { messageOf } from '../system/errors.js';
import { parseJson } from '../system/json.js';

const FILE = `${AGENT_HOME}/.sessionboxer-notes.json`;
const MAX_FILE_BYTES = 4 * 1024 * 1024;

const owed = z.object({ conversationId: z.string(), notes: z.array(z.string()) });

export function owe(conversationId: string, notes: string[]): void {
  if (notes.length === 0) return;
  try {
    writeFileSync(FILE, JSON.stringify({ conversationId, notes }), { flag: 'wx' });
  } catch (error) {
    console.error(`Notes could not be kept: ${messageOf(error)}`);
  }
}

export function takeOwed(conversationId: string): string[] {
  try {
    const stats = lstatSync(FILE, { throwIfNoEntry: false });
    if (!stats) return [];
    const isSound = stats.isFile() && stats.size <= MAX_FILE_BYTES;
    const kept = isSound ? parseJson(owed, readFileSync(FILE, 'utf8')) : undefined;
    rmSync(FILE, { recursive: true });
    return kept?.conversationId === conversationId ? kept.notes : [];
  } catch (error) {
    console.error(`Notes could not be read: ${messageOf(error)}`);
    return [];
  }
}
