import { randomUUID } from 'node:crypto';
import { describe, expect, it } from '@jest/globals';
import { TENANT_LABEL } from '@sessionboxer/docker';
import { eventually } from '@sessionboxer/testing';
import { serveFrom } from '../client/network.js';
import type { Session } from '../client/session.js';
import { boxOf, docker, ofInstallation } from '../harness/docker.js';
import { anotherTenant, stack, tenant, web } from './fixtures.js';

const PORT = 8000;

/** Only ever `internal` here, from which no traffic can leave. */
async function allowNetwork(ofItsTenant: Session, network: 'internal' | 'none'): Promise<void> {
  const { Config } = await (await boxOf(ofItsTenant)).inspect();
  const path = `/v1/admin/tenants/${Config.Labels[TENANT_LABEL] ?? ''}/network`;
  expect(await stack.operator.call('PUT', path, { network })).toEqual({ network });
}

/** Empty if the box is on no network. */
async function addressOf(session: Session): Promise<string> {
  const { NetworkSettings } = await (await boxOf(session)).inspect();
  return Object.values(NetworkSettings.Networks)
    .map(({ IPAddress }) => IPAddress)
    .join();
}

describe("a tenant's own network", () => {
  it('joins its boxes and forks, keeps others out, and can be taken away', async () => {
    const [server, strangers] = [await tenant.start(), await (await anotherTenant()).start()];
    const path = `/v1/admin/tenants/${randomUUID()}/network`;
    expect((await stack.operator.refusal('PUT', path, { network: 'internal' })).status).toBe(404);
    expect((await tenant.api.refusal('PATCH', '/v1/settings', { network: 'routed' })).status).toBe(
      400,
    );

    await allowNetwork(server, 'internal');
    await allowNetwork(strangers, 'internal');
    for (const each of [server, strangers])
      await eventually(async () => expect(await addressOf(each)).not.toBe(''));
    await server.ask('$ echo served > note');
    await serveFrom(server, PORT);
    expect((await server.snapshot()).method).toBe('incremental');
    const fork = await server.fork();

    const byAddress = `$ curl -s --noproxy '*' http://${await addressOf(server)}:${PORT}/note`;
    const byName = `$ curl -s http://${server.id}.box.internal:${PORT}/note`;
    const proxied = `$ curl -s ${web.put('/still', 'proxied')}`;
    expect(await fork.ask('$ cat note', byAddress, byName, proxied)).toBe(
      'served\nserved\nserved\nproxied',
    );
    expect(await strangers.ask(byAddress)).toBe('exit 7');

    await fork.stop();
    await fork.resume();
    expect(await fork.ask(byName)).toBe('served');

    await fork.stop();
    await allowNetwork(server, 'none');
    await allowNetwork(strangers, 'none');
    const filters = { label: [ofInstallation(stack.installation)] };
    await eventually(async () => expect(await docker.listNetworks({ filters })).toEqual([]));
    await allowNetwork(server, 'internal');
    await fork.resume();
    expect(await addressOf(fork)).not.toBe('');
    await fork.stop();
    await allowNetwork(server, 'none');
    await eventually(async () => expect(await addressOf(server)).toBe(''));
    await fork.resume();
    for (const each of [server, fork])
      expect(await each.ask('$ cd /sys/class/net; grep -l "^0x.*[13579bdf]$" */flags')).toBe(
        'lo/flags',
      );
  });
});
