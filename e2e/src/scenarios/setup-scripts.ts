import { describe, expect, it } from '@jest/globals';
import type { Session } from '../client/session.js';
import { ofKind, textsOf } from '../client/transcript.js';
import { git, tenant, web } from './fixtures.js';

async function setupOutputOf(session: Session): Promise<string> {
  return textsOf(ofKind(await session.transcript(), 'tool_call')).join('');
}

describe('a set-up script', () => {
  it('runs once, as the agent and with the proxy, before the first message', async () => {
    const own =
      '#!/usr/bin/env python3\nprint("found in the repository")\nopen("/tmp/runs", "a").write("own\\n")\n';
    const { url } = await git.create('app', { '.sessionboxer/setup.sh': own });
    const setup = `whoami; pwd; echo $STAGE; curl -s ${web.put('/tool', 'downloaded\n')} >&2\r\necho given >> /tmp/runs\r\n`;
    await tenant.api.call('PUT', '/v1/variables/STAGE', { value: 'testing', secret: false });
    const session = await tenant.create({
      repos: [{ url }, { url, name: 'given', setup }, { url, name: 'none', setup: '' }],
    });

    expect(await session.ask('$ cat /tmp/runs')).toBe('own\ngiven');
    expect(await setupOutputOf(session)).toBe(
      'found in the repository\nagent\n/workspace/given\ntesting\ndownloaded\n',
    );
    expect(
      await session.ask('$ cat .sessionboxer/setup/app.log; sudo rm -r .sessionboxer/setup'),
    ).toBe('found in the repository');

    await session.stop();
    await session.resume();
    for (const each of [session, await session.fork()])
      expect(await each.ask('$ cat /tmp/runs')).toBe('own\ngiven');
  });

  it('says what to do when it fails or takes too long, and a resume gets past it', async () => {
    const { url } = await git.create('app', { 'README.md': 'An app\n' });
    const session = await tenant.create({
      repos: [
        {
          url,
          name: 'fails',
          setup: 'echo ran >> /tmp/runs; seq 500000; ls /no-such-thing; echo went on',
        },
        { url, name: 'hangs', setup: 'sleep 600', setupTimeoutSeconds: 1 },
      ],
    });

    expect((await session.reaches('error')).error).toMatch(
      /'fails' exited with code 2.*no-such-thing.*Resume the session/s,
    );
    expect((await setupOutputOf(session)).length).toBeLessThan(1_500_000);
    expect((await session.resume()).error).toMatch(
      /'hangs' did not end within 1 s.*Resume the session/s,
    );
    expect((await session.resume()).status).toBe('idle');
    expect(await session.ask('$ cat /tmp/runs; wc -l < .sessionboxer/setup/fails.log')).toBe(
      'ran\n500001',
    );
  });
});
