// A second stack, on the engine with Docker's other image store.
import { IS_FULL } from '@sessionboxer/testing';
import './scenarios/diff.js';
import './scenarios/lost-image.js';
// Any engine would do for these. They are here so that both stacks take about as long.
import './scenarios/claude-code.js';
import './scenarios/codex.js';
import './scenarios/real-agents.js';
import './scenarios/devin-and-cursor.js';
import './scenarios/handoff.js';
import './scenarios/commands-and-usage.js';
import './scenarios/questions.js';
import './scenarios/attachments.js';
import './scenarios/secrets.js';

// The usual run has time for these on the first engine alone.
if (IS_FULL) {
  await import('./scenarios/snapshots.js');
  await import('./scenarios/incremental-snapshots.js');
  await import('./scenarios/snapshot-faults.js');
  await import('./scenarios/masked-snapshots.js');
  await import('./scenarios/deletion.js');
  await import('./scenarios/rebuild.js');
}
await import('./scenarios/aftermath.js');
