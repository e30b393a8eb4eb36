import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { REPOSITORY } from '../directories.js';
import { reportProblem } from './report-problem.js';
import { withServers } from './with-servers.js';

const BAD_USAGE = 2;

function fail(problem: unknown): void {
  process.exitCode = 1;
  reportProblem(problem);
}

await withServers(async ({ signal }, env) => {
  const args = [join(REPOSITORY, 'e2e/dist/bench/main.js'), ...process.argv.slice(2)];
  for (const DOCKER_HOST of [env.DOCKER_HOST, env.SESSIONBOXER_TEST_CONTAINERD_HOST].filter(
    Boolean,
  )) {
    const bench = spawn(process.execPath, args, {
      env: { ...env, DOCKER_HOST },
      stdio: 'inherit',
      signal,
    });
    await once(bench, 'exit');
    if (bench.exitCode !== 0) process.exitCode = bench.exitCode ?? 1;
    if (bench.exitCode === BAD_USAGE) return;
  }
}, fail);
