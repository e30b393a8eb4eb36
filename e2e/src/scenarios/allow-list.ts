import { describe, expect, it } from '@jest/globals';
import { refusalsOf } from '../client/network.js';
import { ofKind, textsOf } from '../client/transcript.js';
import { runInBox } from '../harness/docker.js';
import { freePort } from '../harness/ports.js';
import { rowsOf, wordsIn } from '../harness/search.js';
import { eventually } from '@sessionboxer/testing';
import { connectClaude } from './agents.js';
import { anotherTenant, model, stack, tenant, web } from './fixtures.js';

async function allow(...allowedHosts: string[]): Promise<unknown> {
  return tenant.api.call('PATCH', '/v1/settings', { allowedHosts });
}

const curl = (url: string): string => `curl -s -o /dev/null -w '%{http_code} ' ${url}`;

describe("the tenant's allow-list", () => {
  it("applies at once, shows each refusal once, and leaves the operator's rules alone", async () => {
    const [session, strangers] = [await tenant.start(), await (await anotherTenant()).start()];
    const url = web.put('/listed', 'reached');
    expect(await tenant.api.call('GET', '/v1/settings')).toMatchObject({ allowedHosts: ['*'] });
    const { errors } = await tenant.api.refusal('PATCH', '/v1/settings', {
      allowedHosts: ['*', url],
    });
    expect(errors).toMatchObject([{ field: 'allowedHosts.1' }]);

    expect(await allow('*.Example.Invalid')).toMatchObject({ allowedHosts: ['*.example.invalid'] });
    const refused = await session.ask(
      `$ curl -s ${url}`,
      `$ curl -s ${url}`,
      `$ curl -s --proxytunnel ${url}`,
    );
    expect(refused).toMatch(/allowedHosts.*allowedHosts.*exit 56/s);
    expect(web.requests).not.toContain('GET /listed');
    expect(await strangers.ask(`$ curl -s ${url}`)).toBe('reached');

    const [api, unlisted] = [stack.portOf('api'), await freePort()];
    await allow('127.0.0.1');
    const urls = [url, `http://127.0.0.1:${api}`, `http://127.0.0.1:${unlisted}`];
    expect(await session.ask(`$ ${urls.map(curl).join(';')}`)).toBe('200 403 403 ');

    const refusals = await refusalsOf(session);
    expect(refusals).toMatchObject([
      { host: '127.0.0.1', port: web.port, reason: 'not_allowed' },
      { port: api, reason: 'control_plane' },
      { port: unlisted, reason: 'not_public' },
    ]);
    expect(textsOf(ofKind(await session.transcript(), 'marker'))).toEqual(
      refusals.map(({ detail }) => `refused a connection: ${detail}`),
    );
  });

  it('cuts the open connections to a host that leaves it', async () => {
    const session = await tenant.start();
    const follow = (options: string): string =>
      `(curl -sN ${options} ${web.endlessUrl}; echo "ended with $?") &`;
    const message = await session.send(`$ ${follow('')} ${follow('--proxytunnel')} wait`);
    await session.hasSaid(message, 'begun\nbegun\n');

    await allow();
    expect((await session.settled(message)).reply).toMatch(
      /^begun\nbegun\n(ended with [1-9]\d*\n){2}$/,
    );
  });

  it('neither stops model calls nor opens their host, and bounds what a box can make it show', async () => {
    await connectClaude();
    await allow();
    const session = await tenant.start({ agent: 'claude-code' });
    const calls = [
      curl("-d '{}' http://127.77.0.1:3129/v1/messages/count_tokens"),
      curl(`-x 127.77.0.1:3128 ${model.url}`),
    ];
    expect(await runInBox(session, calls.join(';'))).toBe('200 403 ');

    // None is looked up, or the last scenario would find it in the logs.
    const flood =
      "curl -s -Z -x 127.77.0.1:3128 'http://flood-[1-100].invalid' | grep -c allowedHosts";
    expect(await runInBox(session, flood)).toContain('100\n');
    expect(await refusalsOf(session)).toHaveLength(20);
    await eventually(async () => {
      const markers = textsOf(ofKind(await session.transcript(), 'marker'));
      expect([markers.length, markers.at(-1)]).toEqual([
        20,
        expect.stringContaining('no more than that'),
      ]);
    });

    await session.delete();
    await eventually(async () =>
      expect(await wordsIn(rowsOf(stack.database.url), ['flood-'])).toEqual([]),
    );
  });
});
