import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

import { create } from '@bufbuild/protobuf';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { AgentDownloadSchema } from '@sessionboxer/contracts';
import * as z from 'zod';

import { installAgent } from './install.js';

const cwd = fileURLToPath(new URL('.', import.meta.url));
const archive = execFileSync('tar', ['-cz', 'install.ts'], { cwd });
const root = mkdtempSync(join(tmpdir(), 'install-'));
const server = createServer(({ url }, response) => {
  if (url === '/archive') response.end(archive);
  else response.writeHead(302, { location: url === '/moved' ? '/archive' : '/loop' }).end();
});

function install(path: string, sha256: string): Promise<void> {
  const { port } = z.object({ port: z.number() }).parse(server.address());
  const archives = { [process.arch]: { url: `http://127.0.0.1:${port}${path}`, sha256 } };
  return installAgent(create(AgentDownloadSchema, { folder: join(root, 'agent'), archives }), {});
}

beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
afterAll(() => {
  server.close();
  rmSync(root, { recursive: true });
});

describe("an agent's archive", () => {
  it('is unpacked only if it has the pinned digest, and a failure leaves nothing', async () => {
    const digest = hash('sha256', archive);
    await expect(install('/archive', hash('sha256', 'another'))).rejects.toThrow('SHA-256');
    await expect(install('/loop', digest)).rejects.toThrow('The answer was 302.');
    expect(readdirSync(root)).toEqual([]);

    await install('/moved', digest);
    expect(readdirSync(root, { recursive: true })).toEqual(['agent', 'agent/install.ts']);
  });
});
