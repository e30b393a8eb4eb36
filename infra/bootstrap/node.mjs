/* global AbortSignal, fetch */
import { Buffer } from 'node:buffer';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rm, symlink, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, delimiter, isAbsolute, join } from 'node:path';
import { Failure, Interrupted, runQuietly, step } from './child.mjs';

const MAJOR = 24;
// Before this, Jest cannot load the ES modules that Fastify's dependencies require.
const LEAST_MINOR = 9;
const DOWNLOAD_TIMEOUT_MS = 10 * 60_000;

/** The path of a Node that can run Sessionboxer: this one, or one in the user's cache. */
export async function suitableNode() {
  if (process.platform === 'win32') {
    throw new Failure('Sessionboxer runs on Linux and macOS. On Windows, use WSL 2.');
  }
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > MAJOR || (major === MAJOR && minor >= LEAST_MINOR)) return process.execPath;

  const link = join(cacheDirectory(), `node-${MAJOR}`);
  const node = join(link, 'bin/node');
  if (existsSync(node)) return node;

  const need = `Sessionboxer needs Node ${MAJOR}.${LEAST_MINOR} or later`;
  console.log(`${need}, and this is ${process.versions.node}.`);
  const conda = ['micromamba', 'mamba', 'conda'].find(isOnPath);
  const sources = [
    ...(conda ? [['conda-forge', (prefix) => fromConda(conda, prefix)]] : []),
    ['nodejs.org', fromNodeJsOrg],
  ];
  for (const [source, fill] of sources) {
    try {
      await step(`Installing Node ${MAJOR} from ${source} in ${link}`, () => install(link, fill));
      return node;
    } catch (error) {
      if (error instanceof Interrupted) throw error;
      console.error(`That failed: ${error.message}`);
    }
  }
  throw new Failure(
    `${need}. Install it from https://nodejs.org, or with \`nvm install ${MAJOR}\`.`,
  );
}

/** The link appears last, so an interrupted install is never taken for a whole one. */
async function install(link, fill) {
  await mkdir(cacheDirectory(), { recursive: true });
  const directory = await mkdtemp(`${link}.`);
  try {
    await fill(join(directory, 'node'));
    await rm(link, { force: true });
    await symlink(join(basename(directory), 'node'), link);
  } catch (error) {
    await rm(directory, { recursive: true, force: true });
    throw error;
  }
}

function fromConda(client, prefix) {
  const channel = ['--override-channels', '--channel', 'conda-forge'];
  const spec = `nodejs>=${MAJOR}.${LEAST_MINOR},<${MAJOR + 1}`;
  return runQuietly(client, ['create', '--yes', '--quiet', '--prefix', prefix, ...channel, spec]);
}

async function fromNodeJsOrg(prefix) {
  const mirror = process.env.NODEJS_ORG_MIRROR?.replace(/\/$/, '') || 'https://nodejs.org/dist';
  const release = `${mirror}/latest-v${MAJOR}.x`;
  const platform = `${process.platform}-${process.arch}`;
  const line = new RegExp(`^([0-9a-f]{64}) +(node-v[\\d.]+-${platform}\\.tar\\.gz)$`, 'm');
  const [, checksum, name] = line.exec(String(await download(`${release}/SHASUMS256.txt`))) ?? [];
  if (!name) throw new Failure(`${release} has no build for ${platform}.`);

  const content = await download(`${release}/${name}`);
  if (createHash('sha256').update(content).digest('hex') !== checksum) {
    throw new Failure(`${name} does not match its checksum.`);
  }
  const archive = `${prefix}.tar.gz`;
  await writeFile(archive, content);
  await mkdir(prefix);
  await runQuietly('tar', ['-xzf', archive, '-C', prefix, '--strip-components=1']);
  await rm(archive);
}

async function download(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
  if (!response.ok) throw new Failure(`${url} answered ${response.status}.`);
  return Buffer.from(await response.arrayBuffer());
}

function isOnPath(program) {
  const directories = (process.env.PATH ?? '').split(delimiter);
  return directories.some((directory) => existsSync(join(directory, program)));
}

// The same rule as in infra/provision, which is not built yet.
function cacheDirectory() {
  const chosen = process.env.XDG_CACHE_HOME ?? '';
  const usual = join(homedir(), process.platform === 'darwin' ? 'Library/Caches' : '.cache');
  return join(isAbsolute(chosen) ? chosen : usual, 'sessionboxer');
}
