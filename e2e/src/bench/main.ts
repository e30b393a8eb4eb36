import { mkdtemp, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SESSION_LABEL } from '@sessionboxer/docker';
import { eventually } from '@sessionboxer/testing';
import { z } from 'zod';
import { Tenant } from '../client/tenant.js';
import { docker, ofInstallation, resourcesWith } from '../harness/docker.js';
import { freePort, LOOPBACK } from '../harness/ports.js';
import { Stack } from '../harness/stack.js';
import { FileServer } from '../stand-ins/file-server.js';
import { ModelServer } from '../stand-ins/model-server.js';
import { FLOOD_WORKLOADS } from './flood-workloads.js';
import { FORK_WORKLOADS } from './fork-workloads.js';
import { settleDisk } from './gauges.js';
import { MCP_WORKLOADS } from './mcp-workloads.js';
import { Report } from './report.js';
import { SNAPSHOT_WORKLOADS } from './snapshot-workloads.js';

const CLEAN_UP_MS = 900_000;

const SUBJECTS = new Map([
  ['snapshot', SNAPSHOT_WORKLOADS],
  ['fork', FORK_WORKLOADS],
  ['mcp', MCP_WORKLOADS],
  ['flood', FLOOD_WORKLOADS],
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

await using started = new AsyncDisposableStack();
const logs = await mkdtemp(join(tmpdir(), 'sessionboxer-bench-'));
started.defer(() => rm(logs, { recursive: true }));
process.env.SESSIONBOXER_TEST_LOGS = logs;
const [model, web] = [new ModelServer(), new FileServer()];
for (const server of [model, web]) {
  await server.listen();
  started.defer(() => server.close());
}
const echoPort = await freePort();
const echo = createServer({ noDelay: true }, (socket) =>
  socket.on('error', () => undefined).pipe(socket),
);
echo.listen(echoPort, LOOPBACK).unref();
const echoAddress = `${LOOPBACK}:${echoPort}`;
const stack = await Stack.prepare({
  SESSIONBOXER_ALLOW_PRIVATE: `${model.address},${web.address},${echoAddress}`,
});
started.defer(() => stack.dispose());
await stack.start();

const report = new Report();
for (const name of names) {
  const tenant = await Tenant.create(stack.operator);
  await workloads.get(name)?.({ stack, tenant, model, web, echoAddress, report });
  await tenant.deleteSessions();
  // The next workload must not share the disk with the removal of this one's files.
  await eventually(async () => {
    const { containers, images } = await resourcesWith(
      ofInstallation(stack.installation),
      SESSION_LABEL,
    );
    if (containers.length + images.length > 0) throw new Error('Boxes or snapshots are left.');
  }, CLEAN_UP_MS);
  await settleDisk();
}
process.exitCode = report.missed > 0 ? 1 : 0;
