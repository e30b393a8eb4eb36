import { snapshot } from './snapshot.js';
import { titleSet } from './title-set.js';
import type { ToolDefinition } from './tool.js';
import { whoami } from './whoami.js';

export const ALL_TOOLS: readonly ToolDefinition[] = [whoami, snapshot, titleSet];
