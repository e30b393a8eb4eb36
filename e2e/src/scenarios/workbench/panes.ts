import { describe, expect, it } from '@jest/globals';
import { bodyOf } from '@sessionboxer/sdk';
import { eventually, IS_FULL, requiredSetting } from '@sessionboxer/testing';
import type { Locator, Page } from 'playwright-core';
import { fetchPreview } from '../../client/previews.js';
import type { Session } from '../../client/session.js';
import { newMember } from '../../client/team.js';
import { markersOf, resultIn, tool, use } from '../../client/tools.js';
import { untilImagesAreGone } from '../../harness/docker.js';
import { composerOf, press, useChromium, visitAs } from '../console/visits.js';
import { stack, tenant } from '../fixtures.js';
import { SITE_PORT, siteLogOf, startSite } from './site.js';

function paneOf(page: Page, name: string): Locator {
  return page.getByRole('region', { name, exact: true });
}

function open(page: Page, pane: string): Promise<void> {
  return press(page.getByRole('navigation', { name: 'Panes' }), pane);
}

async function typeInTerminal(page: Page, line: string, awaited: string): Promise<void> {
  const pane = paneOf(page, 'Terminal');
  await pane.getByText('/workspace$').first().click({ force: true });
  await page.keyboard.type(`${line}\n`);
  await pane.getByText(awaited).waitFor();
}

function seenPanes(session: Session, panes: string[]): Promise<void> {
  return eventually(async () => expect(await use(session, 'whoami')).toMatchObject({ panes }));
}

describe('the workbench', () => {
  useChromium();

  it('lets the agent read what a person types, and switch the pane only of one who looks and does not type', async () => {
    const [session, other] = await Promise.all([tenant.start(), tenant.start()]);
    const uiOpen = (pane: string, more = {}): Promise<Record<string, unknown>> =>
      use(session, 'ui_open', { pane, ...more });
    const { page } = await visitAs(tenant.api);
    await page.clock.install();
    await page.goto(`/sessions/${session.id}/terminal`);

    await typeInTerminal(page, 'echo "<b>$((6 * 7))</b>"', '<b>42</b>');
    const [{ id } = { id: '' }] = (
      await bodyOf(
        tenant.api.typed.GET('/v1/sessions/{id}/terminals', { params: { path: session } }),
      )
    ).items;
    expect((await use(session, 'terminal_read', { id }))['text']).toContain('\n<b>42</b>');
    await page.reload();
    await paneOf(page, 'Terminal').getByText('<b>42</b>').waitFor();
    await seenPanes(session, ['terminal']);

    expect(await uiOpen('schedules')).toEqual({ pane: 'schedules', terminalId: null, shown: true });
    await paneOf(page, 'Scheduled').getByText('No scheduled tasks').waitFor();
    const command = `echo 'ran "$0"'; exit 4`;
    expect(await uiOpen('terminal', { terminal: { command } })).toMatchObject({ shown: true });
    await paneOf(page, 'Terminal').getByText('ran "$0"', { exact: true }).waitFor();
    await page.getByText('Ended with exit code 4.').waitFor();

    await page.clock.pauseAt(Date.now() + 60_000);
    await composerOf(page).pressSequentially('Wait, I');
    expect(await uiOpen('chat')).toMatchObject({ shown: false });
    expect(page.url()).toContain('/terminal');
    await page.clock.fastForward(6_000);
    await page.clock.resume();
    expect(await uiOpen('chat')).toMatchObject({ shown: true });
    await paneOf(page, 'Terminal').waitFor({ state: 'hidden' });

    await page.goto(`/sessions/${other.id}`);
    await seenPanes(other, ['chat']);
    expect(await uiOpen('terminal')).toMatchObject({ shown: false });
    expect(page.url()).toBe(`${stack.url}/sessions/${other.id}`);
    expect(await markersOf(session)).toEqual([
      'read a Terminal',
      'opened the Scheduled pane',
      `ran in a Terminal: ${command}`,
      'opened the Chat pane',
    ]);
  });

  it("previews a port on an origin of its own, which has none of the console's cookies and lets in no one else", async () => {
    const [session, member] = [await tenant.start(), await newMember(tenant.api, 'member')];
    const { page } = await visitAs(tenant.api);
    await page.goto(`/sessions/${session.id}/preview`);
    await page.getByLabel('Port and path').fill(`localhost:${SITE_PORT}`);
    await press(page, 'Show');
    await page.getByText(`Nothing listens on port ${SITE_PORT}`).waitFor();

    await startSite(session);
    await press(page, 'Try again');
    const frame = page.frameLocator('iframe');
    await frame.getByLabel('Name').fill('person');
    await frame.getByLabel('Name').press('Enter');
    await frame.getByText('Welcome').waitFor();
    await eventually(async () =>
      expect(await siteLogOf(session)).toEqual(
        expect.arrayContaining(['/ []', '/welcomed [who=person]']),
      ),
    );
    const stopping = `fetch('${stack.url}${session.path}/stop', { method: 'POST', credentials: 'include', mode: 'no-cors' }).then(() => 'sent', () => 'sent')`;
    expect(await page.frames()[1]?.evaluate(stopping)).toBe('sent');

    const link = (port: number): Promise<{ url: string; origin: string }> =>
      bodyOf(
        member.api.typed.POST('/v1/sessions/{id}/preview-links', {
          params: { path: session },
          body: { port },
        }),
      );
    const { url, origin } = await link(SITE_PORT);
    const { cookie } = await fetchPreview(url, {});
    const upload = 'x'.repeat(5_000_000);
    const elsewhere = origin.replace(`${SITE_PORT}-`, 'code-');
    expect((await fetchPreview(`${origin}/echo`, { cookie, origin }, upload)).body).toHaveLength(
      upload.length,
    );
    const statuses = await Promise.all([
      fetchPreview(origin, {}),
      fetchPreview(`${origin}/v1/me`, { authorization: `Bearer ${tenant.api.key ?? ''}` }),
      fetchPreview(elsewhere, { cookie }),
      fetchPreview(url.replace(origin, elsewhere), {}),
      fetchPreview(`${origin}/echo`, { cookie, origin: elsewhere }, 'forged'),
    ]);
    expect(statuses.map(({ status }) => status)).toEqual([401, 401, 401, 401, 403]);
    await tenant.api.call('DELETE', `/v1/members/${member.userId}`);
    expect((await fetchPreview(origin, { cookie })).status).toBe(401);
    expect((await siteLogOf(session)).join()).not.toContain('sessionboxer');
    expect((await session.view()).status).toBe('idle');
  });

  // A rebuild copies the large image several times. A rewind replaces the box by the same steps.
  it(`shows the agent a file edited in Code, and brings Code and Terminal back after a ${IS_FULL ? 'rebuild' : 'rewind'}`, async () => {
    const session = await tenant.start({
      image: requiredSetting('SESSIONBOXER_TEST_WORKBENCH_IMAGE'),
    });
    await session.ask('$ printf first > note.txt');
    const { page } = await visitAs(tenant.api, { viewport: { width: 1600, height: 900 } });
    await page.goto(`/sessions/${session.id}/terminal`);
    await typeInTerminal(page, 'echo $((6 * 7))!', '42!');
    const code = page.frameLocator('iframe[title="VS Code"]');
    const append = async (shown: string, words: string): Promise<void> => {
      await code.getByRole('treeitem', { name: 'note.txt' }).click();
      await code.locator('.view-line', { hasText: shown }).waitFor();
      // While it starts, VS Code may take the focus from the editor.
      await eventually(async () => {
        await code.locator('.view-line').first().click();
        await page.keyboard.press('Control+a');
        await page.keyboard.insertText(shown + words);
        await page.keyboard.press('Control+s');
        expect(await session.ask('$ cat note.txt')).toBe(shown + words);
      });
    };

    await open(page, 'Code');
    await append('first', ', 2');
    expect(resultIn(await session.ask(tool('ui_open', { pane: 'chat' })))).toMatchObject({
      shown: false,
    });
    if (IS_FULL) await tenant.api.call('POST', `${session.path}/rebuild`);
    else
      await tenant.api.call('POST', `${session.path}/rewind`, {
        snapshotId: (await session.snapshot()).id,
      });
    await page.locator('iframe').waitFor({ state: 'detached' });
    expect(await tenant.api.sdk.settledSession(session)).toMatchObject({
      replacement: { step: 'done' },
    });

    await append('first, 2', ', 3');
    await open(page, 'Terminal');
    await typeInTerminal(page, 'cat note.txt; echo !', 'first, 2, 3!');

    // While Docker removes the large image, it answers nothing that the next scenario asks.
    await session.delete();
    await untilImagesAreGone(session, 300_000);
  }, 900_000);
});
