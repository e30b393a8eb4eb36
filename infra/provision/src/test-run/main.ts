import { runJest } from './jest.js';
import { reportProblem } from './report-problem.js';
import { withServers } from './with-servers.js';

/** It kills the servers, so it runs alone, and no other lane is told where they are. */
const CHAOS = 'jest-chaos';

/** The lanes of a stage run side by side, so that both cores work. */
const STAGES: readonly Record<string, string[]>[] = [
  // One for each Docker engine, so that a test has its engine's disk to itself.
  {
    jest: ['--selectProjects', 'integration', 'e2e'],
    'jest-containerd': ['--selectProjects', 'containerd', 'unit'],
  },
  {
    'jest-fleet-1': ['--selectProjects=fleet', '--shard=1/2'],
    'jest-fleet-2': ['--selectProjects=fleet', '--shard=2/2'],
  },
  { [CHAOS]: ['--selectProjects=chaos'] },
];

const total = { passed: 0, failed: 0 };
const allFailures: string[] = [];

function fail(problem: unknown): void {
  total.failed++;
  reportProblem(problem);
}

await withServers(async (setup, env) => {
  const runLane = async ([name, projects]: [string, string[]]): Promise<void> => {
    const args = [...process.argv.slice(2), ...projects];
    const SESSIONBOXER_TEST_SERVERS = name === CHAOS ? setup.stateDir : undefined;
    const { tally, failures, strayProcesses } = await runJest(setup, name, args, {
      ...env,
      SESSIONBOXER_TEST_SERVERS,
    });
    total.passed += tally.passed;
    total.failed += tally.failed;
    allFailures.push(...failures);
    if (strayProcesses.length > 0) fail(`The tests left processes: ${strayProcesses.join(', ')}`);
  };
  for (const lanes of STAGES) {
    setup.signal.throwIfAborted();
    await Promise.all(Object.entries(lanes).map((lane) => runLane(lane).catch(fail)));
  }
  if (total.passed + total.failed === 0) fail('No test matches those arguments.');
}, fail);

for (const failure of allFailures) console.log(`\n${failure}\n`);
console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed === 0 ? 0 : 1;
