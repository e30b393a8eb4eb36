import { describe, expect, it } from '@jest/globals';
import { INSTALLATION_LABEL, SESSION_LABEL } from '@sessionboxer/docker';
import { eventually, requiredSetting } from '@sessionboxer/testing';
import { WAIT } from '../client/api.js';
import { progressOf, rebuild } from '../client/replacements.js';
import { ofKind, textsOf } from '../client/transcript.js';
import { boxOf, docker, slimDown } from '../harness/docker.js';
import { stack, tenant } from './fixtures.js';

const CONFIG = {
  User: 'agent:agent',
  WorkingDir: '/workspace/my "$work"',
  Entrypoint: ['/usr/bin/env', 'A=$B "c"'],
  Cmd: ['sh'],
};
const VARIABLES = [String.raw`ODD=$HOME "a=b" 'c' \d é`, 'EMPTY='];

async function makeOddImage(): Promise<string> {
  const image = `sessionboxer.invalid/${stack.installation}/odd:latest`;
  const container = await docker.createContainer({
    ...CONFIG,
    Image: requiredSetting('SESSIONBOXER_BOX_IMAGE'),
    Env: VARIABLES,
    Labels: { [INSTALLATION_LABEL]: stack.installation, purpose: 'a "test"' },
    HostConfig: { NetworkMode: 'none' },
  });
  await container.commit({ repo: image }).finally(() => container.remove());
  return image;
}

describe('a rebuild', () => {
  it("carries files, memory and the image's config into one layer, also across kill -9 of snapshots", async () => {
    const image = await makeOddImage();
    await stack.restart('sessions', { SESSIONBOXER_ALLOWED_IMAGES: image });
    const session = await tenant.start({ image });
    await session.ask('$ echo kept > note');
    await slimDown(session);
    const old = await boxOf(session);

    expect(await rebuild(session, {})).toMatchObject({
      status: 'creating',
      replacement: { kind: 'rebuild', step: 'stopping' },
    });
    const waiting = await session.send('$ cat note\nrecall');
    await eventually(async () =>
      expect((await progressOf(session)).replacement.step).toBe('saving'),
    );
    await eventually(async () => expect(await session.snapshots()).toHaveLength(1));
    await stack.kill('snapshots');
    await stack.start();

    const { replacement } = await progressOf(session, WAIT);
    expect(replacement).toMatchObject({ step: 'done', error: null });
    expect(replacement.exportedBytes).toBeGreaterThan(50e6);
    expect((await session.settled(waiting)).reply).toMatch(/^kept\n.*echo kept > note/s);
    expect((await boxOf(session)).id).not.toBe(old.id);
    await docker.getImage(image).remove();

    const snapshot = await session.taken({ id: replacement.savedSnapshotId ?? '' });
    expect(await session.snapshots()).toMatchObject([{ reason: 'rebuild', method: 'export' }]);
    expect(snapshot.sizeBytes).toBeGreaterThan(50e6);
    expect(await docker.getImage(snapshot.image).inspect()).toMatchObject({
      RootFS: { Layers: [expect.any(String)] },
      Config: {
        ...CONFIG,
        Env: expect.arrayContaining([...VARIABLES, 'LANG=C.UTF-8']),
        Labels: { purpose: 'a "test"', [SESSION_LABEL]: session.id },
      },
    });
    expect((await tenant.api.refusal('DELETE', `/v1/snapshots/${snapshot.id}`)).status).toBe(409);
    expect(await (await session.fork()).ask('$ cat note')).toBe('kept');
  });

  it('leaves the old box running if a file cannot be imported, or the new box cannot start', async () => {
    // An export leaves sockets out, so this agent starts in the old box and in no rebuilt one.
    const node = '/opt/sessionboxer/node/bin/node';
    const script = `[ ! -e /tmp/fussy ] || [ -S /tmp/socket ] || exit 3
      exec ${node} /opt/sessionboxer/box/shell-agent.mjs`;
    await tenant.api.call('PUT', '/v1/agents/fussy', { command: 'sh', args: ['-c', script] });
    const session = await tenant.start({ agent: 'fussy' });
    await session.ask(
      `$ ${node} -e "net.createServer().listen('/tmp/socket', () => process.kill(process.pid))"`,
      '$ touch /tmp/fussy /tmp/.wh.fussy; echo kept > note',
    );
    await slimDown(session);
    const old = await boxOf(session);

    const causes = ['/tmp/.wh.fussy', 'The new box did not start'];
    for (const cause of causes) {
      expect(await rebuild(session)).toMatchObject({
        status: 'idle',
        replacement: { step: 'failed', error: expect.stringContaining(cause) },
      });
      expect(await session.ask('$ rm -f /tmp/.wh.fussy; cat note')).toBe('kept');
      await eventually(async () => expect((await boxOf(session)).id).toBe(old.id));
    }
    expect(await session.ask('recall')).toContain('echo kept > note');
    expect(textsOf(ofKind(await session.transcript(), 'error'))).toEqual(
      causes.map((cause) => expect.stringContaining(cause)),
    );
    expect(await tenant.api.call('DELETE', `${session.path}/snapshots`)).toMatchObject({
      kept: [],
    });
  });
});
