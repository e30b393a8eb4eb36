import { existsSync } from 'node:fs';
import { mkdir, open, readFile, rename, writeFile } from 'node:fs/promises';
import { StringDecoder } from 'node:string_decoder';

import type { MessageInitShape } from '@bufbuild/protobuf';
import type { Repository, ToolCallSchema } from '@sessionboxer/contracts';
import { WORKSPACE } from '@sessionboxer/link';

import type { Journal } from '../link/journal.js';
import { TextCutter } from '../output/text.js';
import { describeExit, exitOf, signalGroup } from '../system/child.js';
import { Countdown } from '../system/countdown.js';
import { OutputPipe } from '../system/output-pipe.js';
import { StderrTail } from '../system/stderr-tail.js';
import { spawnAsAgent } from './agent-user.js';
import { folderOf } from './repositories.js';

const OWN_SCRIPT = '.sessionboxer/setup.sh';
/** A script's log gets its name here when the script has ended, and so says that it has run. */
const FOLDER = `${WORKSPACE}/.sessionboxer/setup`;
const DEFAULT_TIMEOUT_SECONDS = 900;
const MAX_CHAT_BYTES = 256 * 1024;
const MAX_LOG_BYTES = 16 * 1024 * 1024;

type Report = (news: Omit<MessageInitShape<typeof ToolCallSchema>, '$typeName'>) => void;

/** Throws at the first that fails. That one counts as run, so the next start gets past it. */
export async function runSetupScripts(
  repos: readonly Repository[],
  env: NodeJS.ProcessEnv,
  journal: Journal,
): Promise<void> {
  for (const repo of repos) {
    const log = `${FOLDER}/${repo.name}.log`;
    const script = existsSync(log) ? undefined : await scriptOf(repo);
    if (script === undefined) continue;

    const id = `setup-${repo.name}`;
    const report: Report = (news) =>
      journal.append({
        case: 'output',
        value: { piece: { case: 'toolCall', value: { ...news, id } } },
      });
    report({ title: `Set up ${repo.name}`, kind: 'execute', status: 'in_progress' });
    await mkdir(FOLDER, { recursive: true });
    const failure = await run(await commandFor(script), repo, env, `${log}.part`, report);
    await rename(`${log}.part`, log);
    report({ status: failure === undefined ? 'completed' : 'failed' });
    if (failure !== undefined) {
      throw new Error(
        `The set-up script of '${repo.name}' ${failure}\n` +
          `Resume the session to go on without it: the script is ${script}, and its output is in ${log}. ` +
          'Or mend it, and start a new session.',
      );
    }
  }
}

async function scriptOf(repo: Repository): Promise<string | undefined> {
  if (repo.setup === undefined) {
    const own = `${folderOf(repo)}/${OWN_SCRIPT}`;
    return existsSync(own) ? own : undefined;
  }
  if (repo.setup.trim() === '') return undefined;
  const given = `${FOLDER}/${repo.name}.sh`;
  await mkdir(FOLDER, { recursive: true });
  await writeFile(given, repo.setup.replaceAll('\r\n', '\n'), { mode: 0o755 });
  return given;
}

/** By its `#!` line, also if the file is not executable. Without one, the first error ends it. */
async function commandFor(script: string): Promise<string[]> {
  const text = await readFile(script, 'utf8').catch(() => '');
  const [, program, argument] = /^#![ \t]*(\S+)[ \t]*(.*)/.exec(text) ?? [];
  if (program === undefined) return ['/bin/sh', '-e', script];
  return [program, ...(argument ? [argument.trimEnd()] : []), script];
}

/** Gives the rest of a sentence about the script, if it fails. */
async function run(
  argv: string[],
  repo: Repository,
  env: NodeJS.ProcessEnv,
  logPath: string,
  report: Report,
): Promise<string | undefined> {
  await using log = await open(logPath, 'w');
  const pipe = new OutputPipe();
  const child = spawnAsAgent(argv, {
    cwd: folderOf(repo),
    env,
    stdio: ['ignore', pipe.writeFd, pipe.writeFd],
  });
  const seconds = repo.setupTimeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS;
  let overdue: string | undefined;
  const limit = new Countdown(seconds * 1_000, () => {
    overdue = `did not end within ${seconds} s (setupTimeoutSeconds)`;
    signalGroup(child, 'SIGKILL');
  });

  const exited = exitOf(child).finally(() => limit.cancel());
  const [decoder, cutter, tail] = [new StringDecoder(), new TextCutter(), new StderrTail()];
  let bytes = 0;
  for await (const chunk of pipe.readUntil(exited)) {
    const text = decoder.write(chunk);
    tail.add(text);
    if (bytes < MAX_LOG_BYTES) await log.write(chunk);
    if (bytes < MAX_CHAT_BYTES) {
      for (const output of cutter.cut(text)) report({ output });
      if (bytes + chunk.length >= MAX_CHAT_BYTES)
        report({ output: '\n[The rest is in the log.]\n' });
    }
    bytes += chunk.length;
  }
  const exit = await exited;
  return exit.kind === 'exited' && exit.code === 0
    ? undefined
    : tail.after(`${overdue ?? describeExit(exit)}.`);
}
