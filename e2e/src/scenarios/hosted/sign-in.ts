import { get } from 'node:http';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { bodyOf } from '@sessionboxer/sdk';
import { Api } from '../../client/api.js';
import { invite, meOf } from '../../client/team.js';
import { Visitor } from '../../client/visitor.js';
import { SignInProvider } from '../../stand-ins/sign-in-provider.js';
import { anotherTenant, stack, tenant } from '../fixtures.js';

function pressed(): { method: string; headers: Record<string, string> } {
  return {
    method: 'POST',
    headers: { origin: stack.url, 'content-type': 'application/x-www-form-urlencoded' },
  };
}

describe('a browser', () => {
  it('signs in once by a link, and its cookie counts only for our own pages', async () => {
    const { url } = await bodyOf(tenant.api.typed.POST('/v1/sign-in-links'));
    const browser = new Visitor();
    const asKey = (secret = ''): Promise<{ status: number }> =>
      new Api(stack.url, secret).send('GET', '/v1/me');
    const post = (path: string, origin?: string): Promise<Response> =>
      browser.visit(stack.url + path, {
        method: 'POST',
        headers: origin === undefined ? {} : { origin },
      });

    expect((await asKey(url.split('=')[1])).status).toBe(401);
    const lured = await browser.visit(url, { headers: { 'sec-fetch-site': 'cross-site' } });
    expect([await lured.text(), browser.cookies.size]).toEqual([
      expect.stringContaining('<div id="root">'),
      0,
    ]);
    expect(await browser.outcomeOf(url)).toMatchObject({ role: 'owner' });
    expect(await new Visitor().outcomeOf(url)).toMatchObject({ code: 'invalid_link' });
    const cookie = browser.cookies.get('sessionboxer') ?? '';
    expect(cookie).toMatch(/HttpOnly.*SameSite=Lax/);
    expect((await asKey(/=(.*?);/.exec(cookie)?.[1])).status).toBe(401);
    for (const origin of [undefined, 'http://127.0.0.1:1', 'null'])
      for (const path of ['/v1/sign-out', '/graphql'])
        expect(await (await post(path, origin)).json()).toMatchObject({ code: 'foreign_origin' });

    expect((await post('/v1/sign-out', stack.url)).status).toBe(204);
    expect(browser.cookies.size).toBe(0);
    browser.cookies.set('sessionboxer', cookie);
    expect(await browser.outcomeOf(`${stack.url}/v1/me`)).toMatchObject({
      code: 'signed_out',
    });
  });

  it('joins by a button, so that a preview of the link uses nothing up', async () => {
    const { url } = await invite(tenant.api, { name: 'Guest', role: 'viewer' });
    const browser = new Visitor();

    expect(await (await browser.visit(url)).text()).toContain('<div id="root">');
    expect((await browser.visit(url, { method: 'POST' })).status).toBe(403);
    expect(await browser.outcomeOf(url, pressed())).toMatchObject({
      role: 'viewer',
      member: { name: 'Guest' },
    });
  });

  it("gets no answer under another site's name", async () => {
    const statusOf = (path: string): Promise<number | undefined> =>
      new Promise((resolve, reject) => {
        get(stack.url + path, { headers: { host: 'rebound.example.com' } }, (it) =>
          resolve(it.resume().statusCode),
        ).on('error', reject);
      });

    expect([await statusOf('/openapi.json'), await statusOf('/healthz')]).toEqual([403, 200]);
  });
});

describe('with an OpenID Connect provider', () => {
  const provider = new SignInProvider();
  const as = (account: string, url: string): Promise<unknown> => {
    provider.account = account;
    return new Visitor().outcomeOf(url, url.includes('/join') ? pressed() : {});
  };

  beforeAll(async () => {
    await provider.listen();
    await stack.restart('api', provider.register(stack.url));
  });
  afterAll(async () => {
    await provider.close();
    await stack.restart('api');
  });

  it('only the invited join, and they sign in to each of their tenants until they are removed', async () => {
    const login = `${stack.url}/auth/login`;
    const first = await invite(tenant.api, { name: 'Dev', email: 'Dev@example.com' });
    const unverified = await invite(tenant.api, { name: 'Other', email: 'unverified@example.com' });

    expect(await as('dev', login)).toMatchObject({ code: 'not_a_member' });
    expect(await as('stranger', first.url)).toMatchObject({ code: 'invited_another' });
    expect(await as('unverified', unverified.url)).toMatchObject({ code: 'invited_another' });
    expect(
      (await new Api(stack.url).refusal('POST', '/v1/join', { token: first.token })).code,
    ).toBe('sign_in_required');
    expect(await as('dev', first.url)).toMatchObject({
      role: 'member',
      member: { email: 'dev@example.com' },
    });

    const [own, other] = [(await meOf(tenant.api)).tenant, await anotherTenant()];
    await as('dev', (await invite(other.api, { name: 'Dev', role: 'viewer' })).url);
    expect(await as('dev', login)).toMatchObject({ role: 'viewer', otherTenants: [own] });
    expect(await as('dev', `${login}?tenant=${own.id}`)).toMatchObject({
      role: 'member',
      tenant: own,
    });
    await tenant.api.call('DELETE', `/v1/members/${first.id}`);
    expect(await as('dev', `${login}?tenant=${own.id}`)).toMatchObject({ code: 'not_a_member' });
  });

  it("the provider's answer counts only in the browser that asked", async () => {
    provider.account = 'planter';
    const [asker, victim] = [new Visitor(), new Visitor()];
    const invitation = await invite(tenant.api, { name: 'Planter' });
    let url = (await asker.step(invitation.url, pressed())).headers.get('location') ?? '';
    while (!url.startsWith(`${stack.url}/auth/callback`))
      url = new URL((await asker.step(url)).headers.get('location') ?? '', url).href;

    expect(await victim.outcomeOf(url)).toMatchObject({ code: 'sign_in_failed' });
    await victim.step(`${stack.url}/auth/login`);
    expect(await victim.outcomeOf(url)).toMatchObject({ code: 'sign_in_failed' });
    expect(await asker.outcomeOf(url)).toMatchObject({ member: { name: 'Planter' } });
  });
});
