import { SESSION_LABEL } from '@sessionboxer/docker';
import { eventually } from '@sessionboxer/testing';
import { z } from 'zod';
import { Tenant } from '../client/tenant.js';
import { docker, ofInstallation, resourcesWith } from '../harness/docker.js';
import { openRig } from '../harness/rig.js';
import { CONSOLE_WORKLOADS } from './console-workloads.js';
import { FLOOD_WORKLOADS } from './flood-workloads.js';
import { FORK_WORKLOADS } from './fork-workloads.js';
import { untilHostIsSteady } from './gauges.js';
import { IS_TRIAL } from './load/size.js';
import { LOAD_WORKLOADS } from './load/workloads.js';
import { MCP_WORKLOADS } from './mcp-workloads.js';
import { Report } from './report.js';
import { SNAPSHOT_WORKLOADS } from './snapshot-workloads.js';
import { WORKBENCH_WORKLOADS } from './workbench-workloads.js';

const CLEAN_UP_MS = 900_000;

const SUBJECTS = new Map([
  ['snapshot', SNAPSHOT_WORKLOADS],
  ['fork', FORK_WORKLOADS],
  ['mcp', MCP_WORKLOADS],
  ['flood', FLOOD_WORKLOADS],
  ['console', CONSOLE_WORKLOADS],
  ['workbench', WORKBENCH_WORKLOADS],
  ['load', LOAD_WORKLOADS],
]);

const [subject = '', ...chosen] = process.argv.slice(2);
const workloads = SUBJECTS.get(subject);
if (!workloads || chosen.some((name) => !workloads.has(name))) {
  for (const [name, known] of SUBJECTS)
    console.error(`Usage: npm run bench -- ${name} [${[...known.keys()].join('] [')}]`);
  process.exit(2);
}
const names = chosen.length > 0 ? chosen : [...workloads.keys()];

const engine = z
  .object({ ServerVersion: z.string(), Driver: z.string() })
  .parse(await docker.info());
console.log(`\nDocker ${engine.ServerVersion}, ${engine.Driver}`);
if (IS_TRIAL) console.log('A trial at a small size: its figures count for nothing.');

await using rig = await openRig();
const { stack } = rig;

const report = new Report();
for (const name of names) {
  const tenant = await Tenant.create(stack.operator);
  await workloads.get(name)?.({ ...rig, tenant, report });
  await tenant.deleteSessions();
  // The next workload must not share the disk with the removal of this one's files.
  await eventually(async () => {
    const { containers, images } = await resourcesWith(
      ofInstallation(stack.installation),
      SESSION_LABEL,
    );
    if (containers.length + images.length > 0) throw new Error('Boxes or snapshots are left.');
  }, CLEAN_UP_MS);
  await untilHostIsSteady();
}
process.exitCode = report.missed > 0 ? 1 : 0;
