import { runJest } from './jest.js';
import { reportProblem } from './report-problem.js';
import { withServers } from './with-servers.js';

/** One Jest for each Docker engine. So a test has its engine's disk to itself, and both cores work. */
const LANES = {
  jest: '--ignoreProjects=containerd',
  'jest-containerd': '--selectProjects=containerd',
};

const total = { passed: 0, failed: 0 };

function fail(problem: unknown): void {
  total.failed++;
  reportProblem(problem);
}

await withServers(async (setup, env) => {
  const lanes = Object.entries(LANES).map(async ([name, projects]) => {
    const args = [...process.argv.slice(2), projects];
    const { tally, strayProcesses } = await runJest(setup, name, args, env);
    total.passed += tally.passed;
    total.failed += tally.failed;
    if (strayProcesses.length > 0) fail(`The tests left processes: ${strayProcesses.join(', ')}`);
  });
  await Promise.all(lanes.map((lane) => lane.catch(fail)));
  if (total.passed + total.failed === 0) fail('No test matches those arguments.');
}, fail);

console.log(`${total.passed} passed, ${total.failed} failed`);
process.exitCode = total.failed === 0 ? 0 : 1;
