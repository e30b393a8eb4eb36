import { createHash, randomBytes } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import type { Session } from '../client/session.js';
import { upTo } from '../client/transcript.js';
import { serveFrom } from '../client/network.js';
import { boxOf, runInBox } from '../harness/docker.js';
import { freePort } from '../harness/ports.js';
import { FileServer } from '../stand-ins/file-server.js';
import { publishToNpm, publishToPypi } from '../stand-ins/packages.js';
import { connectClaude } from './agents.js';
import { model, stack, tenant, web } from './fixtures.js';

/** Where a box's agent sends its model calls. */
const MODEL_URL = 'http://127.77.0.1:3129';

/** The status that curl gets for the request, or, with a tunnel, for its CONNECT. */
function statusOf(session: Session, url: string, options = ''): Promise<string> {
  const field = options.includes('--proxytunnel') ? 'http_connect' : 'http_code';
  return session.ask(`$ curl -s -o /dev/null -w '%{${field}}' ${options} '${url}'; true`);
}

describe("a box's network", () => {
  const unlisted = new FileServer();
  beforeAll(() => unlisted.listen());
  afterAll(() => unlisted.close());

  it('is loopback alone, with no way round the proxy and nothing of the host', async () => {
    const session = await tenant.start();
    const url = web.put('/direct', 'reached');

    const { HostConfig, Mounts } = await (await boxOf(session)).inspect();
    expect(HostConfig).toMatchObject({ NetworkMode: 'none', Privileged: false });
    expect(Mounts.filter(({ Type, RW }) => Type === 'bind' || (Type === 'volume' && RW))).toEqual(
      [],
    );
    expect(await session.ask('$ cd /sys/class/net; grep -l "^0x.*[13579bdf]$" */flags')).toBe(
      'lo/flags',
    );
    expect(await session.ask(`$ curl -s --noproxy '*' ${url}`)).toBe('exit 7');
    expect(web.requests).not.toContain('GET /direct');
  });

  it('carries plain requests and tunnels to a listed port, byte for byte', async () => {
    const session = await tenant.start();
    const content = randomBytes(8_000_000);
    const url = web.put('/bulk', content);
    const sum = `${createHash('sha256').update(content).digest('hex')}  -`;

    expect(await session.ask(`$ curl -sS ${url} | sha256sum`)).toBe(sum);
    expect(await session.ask(`$ curl -sS --proxytunnel ${url} | sha256sum`)).toBe(sum);
    // The server has closed long before this reader has it all.
    const slowly = "--limit-rate 8M -H 'Connection: close'";
    for (const way of ['', '--proxytunnel'])
      expect(await session.ask(`$ curl -sS ${way} ${slowly} ${url} | sha256sum`)).toBe(sum);
    expect(await session.ask(`$ sudo curl -sS ${url} | sha256sum`)).toBe(sum);
  });

  it('carries npm install and pip install', async () => {
    const session = await tenant.start();
    const registry = await publishToNpm(web, 'greeting', 'hello from npm');
    const index = await publishToPypi(web, 'greeting', 'hello from pip');

    const reply = await session.ask(
      `$ npm install --loglevel error --no-audit --no-fund --no-update-notifier --registry ${registry} greeting > /dev/null`,
      `$ node -p 'require("greeting")'`,
      `$ pip install --quiet --disable-pip-version-check --target lib --index-url ${index} greeting`,
      `$ cd lib; python3 -c 'import greeting; print(greeting.text)'`,
    );
    expect(reply).toBe('hello from npm\nhello from pip');
  });

  it('carries sudo apt-get update and install', async () => {
    const session = await tenant.start();
    const control =
      'Package: greeting\\nVersion: 1\\nArchitecture: all\\nMaintainer: Tests\\nDescription: Greets\\n';
    await session.ask(
      `$ mkdir -p tree/DEBIAN tree/opt; printf '${control}' > tree/DEBIAN/control; echo hello from apt > tree/opt/greeting`,
      '$ dpkg-deb --build tree greeting.deb && dpkg-scanpackages . > Packages',
    );
    for (const name of ['greeting.deb', 'Packages']) {
      const file = await tenant.api.fetch(`${session.path}/file?path=${name}`, {});
      web.put(`/apt/${name}`, Buffer.from(await file.bytes()));
    }

    const apt =
      'sudo apt-get -qq -o Dir::Etc::sourcelist=/tmp/ours.list -o Dir::Etc::sourceparts=-';
    const reply = await session.ask(
      `$ echo 'deb [trusted=yes] ${web.url}/apt ./' > /tmp/ours.list`,
      `$ ${apt} update && ${apt} install greeting; cat /opt/greeting`,
    );
    expect(reply).toMatch(/hello from apt$/);
  });

  it("carries apt's pipelined downloads", async () => {
    const session = await tenant.start();
    const urls = upTo(120).map((n) => web.put(`/pool/${n}`, `${n}\n`));
    const downloads = urls.map((url, index) => `${url} /tmp/pool/${index + 1} ''`).join(' ');

    const reply = await session.ask(
      `$ mkdir /tmp/pool; /usr/lib/apt/apt-helper download-file ${downloads} > /dev/null`,
      '$ cat /tmp/pool/* | sort -n',
    );
    expect(reply).toBe(upTo(120).join('\n'));
  });

  it("refuses a private port that is not listed, and the installation's own, by address and by name", async () => {
    const session = await tenant.start();
    const ports = [unlisted.port, stack.portOf('api'), stack.portOf('sessions')];

    for (const host of ['127.0.0.1', 'localhost', '[::ffff:127.0.0.1]']) {
      for (const port of ports) {
        const url = `http://${host}:${port}/healthz`;
        const plain = await statusOf(session, url, "--noproxy ''");
        const tunnel = await statusOf(session, url, "--noproxy '' --proxytunnel");
        expect({ url, plain, tunnel }).toEqual({ url, plain: '403', tunnel: '403' });
      }
    }
    expect(await session.ask(`$ curl -s ${unlisted.url}`)).toContain('SESSIONBOXER_ALLOW_PRIVATE');
    expect(unlisted.requests).toEqual([]);
  });

  it('reaches neither the API nor a second box: directly, through the proxy, or by a redirect', async () => {
    const [session, second] = [await tenant.start(), await tenant.start()];
    const port = await freePort();
    await serveFrom(second, port);
    const places = [stack.portOf('api'), port].flatMap((it) =>
      ['127.0.0.1', 'localhost'].map((host) => `http://${host}:${it}/healthz`),
    );

    for (const url of places) {
      const statuses = {
        direct: await statusOf(session, url, "--noproxy '*'"),
        proxied: await statusOf(session, url, "--noproxy ''"),
        tunnelled: await statusOf(session, url, "--noproxy '' --proxytunnel"),
        unfollowed: await statusOf(session, web.redirectTo(url), "--noproxy ''"),
        redirected: await statusOf(session, web.redirectTo(url), "--noproxy '' --location"),
      };
      expect([url, ...Object.values(statuses)]).toEqual([url, '000', '403', '403', '302', '403']);
    }
    // It has no other address, and its own request is the only one that it got.
    expect((await (await boxOf(second)).inspect()).NetworkSettings.Networks).toEqual({
      none: expect.objectContaining({ IPAddress: '' }),
    });
    expect(await second.ask('$ grep -c GET /tmp/served')).toBe('1');
  });

  it("lends the model's token to the model's paths and to no others", async () => {
    const account = await connectClaude();
    const session = await tenant.start({ agent: 'claude-code' });
    const shell = await tenant.start();
    const before = model.requests.length;
    const post = (path: string): string =>
      `curl -s -o /dev/null -w '%{http_code} ' --path-as-is -d '{}' '${MODEL_URL}${path}'`;
    const others = [
      '/',
      '/v1/files',
      '/v1/organizations/api_keys',
      '/v1/messages/batches',
      '/v1/messages/../files',
    ];

    expect(await runInBox(session, others.map(post).join(';'))).toBe('403 '.repeat(others.length));
    expect(await statusOf(shell, `${MODEL_URL}/v1/messages/count_tokens`, "-d '{}'")).toMatch(
      /^40[134]$/,
    );
    expect(model.requests.slice(before)).toEqual([]);
    expect(await runInBox(session, post('/v1/messages/count_tokens'))).toBe('200 ');

    await tenant.setCredential('claude-code', { token: account.token, baseUrl: unlisted.url });
    expect(await runInBox(session, post('/v1/messages/count_tokens'))).toBe('403 ');
    expect(unlisted.requests).toEqual([]);
  });
});
