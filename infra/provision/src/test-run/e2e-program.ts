import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { REPOSITORY } from '../directories.js';
import { reportProblem } from './report-problem.js';
import { provideSchemathesis } from './schemathesis.js';
import { withServers } from './with-servers.js';

const BAD_USAGE = 2;
/** The benchmarks that depend on Docker's image store, and so run on both. */
const BY_STORE = ['snapshot', 'fork'];

const [program = '', ...args] = process.argv.slice(2);

function fail(problem: unknown): void {
  process.exitCode = 1;
  reportProblem(problem);
}

await withServers(async (setup, env) => {
  const PYTHONPATH = program === 'fuzz.js' ? await provideSchemathesis(setup) : undefined;
  const second = BY_STORE.includes(args[0] ?? '') ? env.SESSIONBOXER_TEST_CONTAINERD_HOST : '';
  for (const DOCKER_HOST of [env.DOCKER_HOST, second].filter(Boolean)) {
    const run = spawn(process.execPath, [join(REPOSITORY, 'e2e/dist', program), ...args], {
      env: { ...env, DOCKER_HOST, PYTHONPATH },
      stdio: 'inherit',
      signal: setup.signal,
    });
    await once(run, 'exit');
    if (run.exitCode !== 0) process.exitCode = run.exitCode ?? 1;
    if (run.exitCode === BAD_USAGE) return;
  }
}, fail);
