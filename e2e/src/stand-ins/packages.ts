import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { create as createTar } from 'tar';
import type { FileServer } from './file-server.js';
import { Folder } from './folder.js';

/** Publishes a module that exports `text`, and returns the URL of the registry. */
export async function publishToNpm(
  server: FileServer,
  name: string,
  text: string,
): Promise<string> {
  const manifest = { name, version: '1.0.0' };
  await using folder = await Folder.with({
    'package/package.json': JSON.stringify(manifest),
    'package/index.js': `module.exports = ${JSON.stringify(text)};`,
  });
  const archive = await buffer(createTar({ cwd: folder.path, gzip: true }, ['package']));
  const dist = {
    tarball: server.put(`/npm/${name}/-/${name}-1.0.0.tgz`, archive),
    integrity: `sha512-${createHash('sha512').update(archive).digest('base64')}`,
  };
  const document = {
    name,
    'dist-tags': { latest: '1.0.0' },
    versions: { '1.0.0': { ...manifest, dist } },
  };
  server.put(`/npm/${name}`, JSON.stringify(document), 'application/json');
  return `${server.url}/npm/`;
}

/** Publishes a wheel whose module has `text`, and returns the URL of the index. */
export async function publishToPypi(
  server: FileServer,
  name: string,
  text: string,
): Promise<string> {
  const info = `${name}-1.0.dist-info`;
  await using folder = await Folder.with({
    [`${name}.py`]: `text = ${JSON.stringify(text)}\n`,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: 1.0\n`,
    [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${info}/RECORD`]: '',
  });
  // A wheel is a zip file. Node cannot write one, and git, which the tests need anyway, can.
  const git = (...args: string[]): Buffer =>
    execFileSync('git', args, { cwd: folder.path, stdio: 'pipe' });
  git('init');
  git('add', '.');
  const wheel = git('archive', '--format=zip', git('write-tree').toString().trim());
  const file = `${name}-1.0-py3-none-any.whl`;
  const link = server.put(`/pypi/files/${file}`, wheel);
  server.put(`/pypi/simple/${name}/`, `<!DOCTYPE html><a href="${link}">${file}</a>`, 'text/html');
  return `${server.url}/pypi/simple/`;
}
