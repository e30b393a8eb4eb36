import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

import * as z from 'zod';

import { parseJson } from '../system/json.js';

/** On the disk, because it belongs with the agent's memory, in snapshots too. */
const FILE = '/var/lib/sessionboxer/default-model.json';

const note = z.object({ conversationId: z.string(), model: z.string() });

/**
 * The model that a conversation had before one was chosen for it. Claude Code takes up a
 * conversation with the model of its last answer, and so would never return to that by itself.
 */
export function defaultModelOf(conversationId: string): string | undefined {
  try {
    const noted = parseJson(note, readFileSync(FILE, 'utf8'));
    return noted?.conversationId === conversationId ? noted.model : undefined;
  } catch {
    return undefined;
  }
}

export function noteDefaultModel(conversationId: string, model: string): void {
  if (defaultModelOf(conversationId) !== undefined) return;
  try {
    mkdirSync(dirname(FILE), { recursive: true });
    writeFileSync(FILE, JSON.stringify({ conversationId, model }));
  } catch {
    // A full disk must not keep the agent from the turn that would clear it.
  }
}
