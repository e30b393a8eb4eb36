import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { describe, expect, it } from '@jest/globals';
import { eventually, requiredSetting } from '@sessionboxer/testing';
import { WAIT } from '../client/api.js';
import { ofKind, textsOf, upTo } from '../client/transcript.js';
import { boxOf, runImage, slimDown } from '../harness/docker.js';
import { tenant } from './fixtures.js';

describe('a box whose image has lost its manifest', () => {
  it('shows one error in five turns, and is mended by a rebuild', async () => {
    // A fork, so that the image that is damaged is no other test's.
    const origin = await tenant.start();
    await origin.ask('$ echo kept > note');
    const session = await origin.fork();
    await session.change({ autoSnapshot: true });
    const { Image } = await (await boxOf(session)).inspect();
    const containerd = [
      '--address',
      requiredSetting('SESSIONBOXER_TEST_CONTAINERD_SOCKET'),
      '--namespace',
      'moby',
    ];
    await promisify(execFile)(requiredSetting('SESSIONBOXER_TEST_CTR'), [
      ...containerd,
      'content',
      'rm',
      Image,
    ]);

    for (const n of upTo(5)) await session.ask(`$ touch ${n}`);
    await eventually(async () =>
      expect((await session.snapshots()).map(({ state }) => state)).toEqual(
        upTo(5).map(() => 'failed'),
      ),
    );
    expect(textsOf(ofKind(await session.transcript(), 'error'))).toEqual([
      expect.stringContaining(
        `the Sandbox's image is missing ${Image} from Docker's content store. Rebuild Sandbox`,
      ),
    ]);

    await slimDown(session);
    await tenant.api.call('POST', `${session.path}/rebuild`, undefined, WAIT);
    expect(await session.ask('recall')).toContain('$ touch 5');
    const mended = await session.snapshot();
    expect(await runImage(mended.image, 'cd /workspace; cat note; echo *')).toBe(
      'kept\n1 2 3 4 5 note\n',
    );
  });
});
