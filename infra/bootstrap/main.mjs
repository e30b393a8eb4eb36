// Gets a fresh clone to where its TypeScript can run, then runs the built script that is named on
// the command line. It must itself work on Node 20, with no package installed.
import { delimiter, dirname, resolve } from 'node:path';
import { Failure, handOver, runQuietly, step } from './child.mjs';
import { dependenciesAreCurrent } from './dependencies.mjs';
import { suitableNode } from './node.mjs';

const [script, ...args] = process.argv.slice(2);
const repository = resolve(import.meta.dirname, '../..');

try {
  const node = await suitableNode();
  const env = { ...process.env, PATH: `${dirname(node)}${delimiter}${process.env.PATH}` };
  const npm = (...words) => runQuietly('npm', words, { cwd: repository, env });

  if (!dependenciesAreCurrent(repository)) {
    // No package needs its install script, and the build needs the development packages.
    await step('Installing the npm packages', () => npm('ci', '--ignore-scripts', '--include=dev'));
  }
  await step('Building', () => npm('run', 'build'));
  process.exitCode = await handOver(node, [resolve(repository, script), ...args], { env });
} catch (error) {
  if (!(error instanceof Failure)) throw error;
  console.error(error.message);
  process.exitCode = error.exitCode;
}
