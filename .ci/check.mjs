// What CI runs once the bootstrap has installed and built. Every check runs even if an earlier one
// failed, and the last line counts each failed check with the tests.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';

let failedChecks = 0;
for (const script of ['lint', 'typecheck']) {
  if (spawnSync('npm', ['run', script], { stdio: 'inherit' }).status !== 0) failedChecks++;
}

const tests = spawn('npm', ['test'], { stdio: ['ignore', 'pipe', 'inherit'] });
const closed = once(tests, 'close');
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => tests.kill(signal));

let tally = { passed: 0, failed: 0 };
for await (const line of createInterface(tests.stdout)) {
  const [, passed, failed] = /^(\d+) passed, (\d+) failed$/.exec(line) ?? [];
  if (passed === undefined) console.log(line);
  else tally = { passed: Number(passed), failed: Number(failed) };
}
const [exitCode] = await closed;

const failed = failedChecks + Math.max(tally.failed, exitCode === 0 ? 0 : 1);
console.log(`${tally.passed} passed, ${failed} failed`);
process.exitCode = failed === 0 ? 0 : 1;
