import { describe, expect, it } from '@jest/globals';
import { z } from 'zod';
import { anotherTenant, tenant } from './fixtures.js';

const change = z.object({ path: z.string(), kind: z.string() });

async function changesIn({ id }: { id: string }, query: string): Promise<string[]> {
  const { items } = z
    .object({ items: z.array(change) })
    .parse(await tenant.api.call('GET', `/v1/snapshots/${id}/diff?${query}`));
  return items.map(({ kind, path }) => `${kind} ${path}`);
}

describe("a snapshot's diff", () => {
  it('lists what was added, changed and removed, and gives a text diff', async () => {
    const session = await tenant.start();
    await session.ask('$ echo one > edited; touch gone same; echo "out/" > .gitignore');
    const first = await session.snapshot();
    await session.ask(
      '$ echo two > edited; rm gone; touch new same; mkdir out; touch out/built; sudo rm /etc/issue',
    );
    const second = await session.snapshot();
    await session.ask('$ rm new');
    const third = await session.snapshot();

    expect(await changesIn(second, 'scope=workspace')).toEqual([
      'changed /workspace/edited',
      'removed /workspace/gone',
      'added /workspace/new',
    ]);
    expect(await changesIn(second, '')).toEqual(
      expect.arrayContaining(['removed /etc/issue', 'added /workspace/out/built']),
    );
    expect(await changesIn(third, `scope=workspace&from=${first.id}`)).toEqual([
      'changed /workspace/edited',
      'removed /workspace/gone',
    ]);
    const pages = await tenant.api.pages(
      `/v1/snapshots/${first.id}/diff?scope=workspace`,
      change,
      3,
    );
    expect(pages.map((page) => page.map(({ path }) => path.replace('/workspace/', '')))).toEqual([
      ['.gitignore', 'edited', 'gone'],
      ['same'],
    ]);
    expect(
      await tenant.api.call('GET', `/v1/snapshots/${second.id}/patch?path=/workspace/edited`),
    ).toEqual({
      patch: '--- a/workspace/edited\n+++ b/workspace/edited\n@@ -1,1 +1,1 @@\n-one\n+two\n',
      reason: null,
    });
    const below = `/v1/snapshots/${second.id}/patch?path=/workspace/edited/below`;
    expect(await tenant.api.refusal('GET', below)).toMatchObject({ code: 'path_not_found' });
  });

  it("cannot be taken against another tenant's snapshot", async () => {
    const theirs = await (await (await anotherTenant()).start()).snapshot();
    const { id } = await (await tenant.start()).snapshot();

    for (const route of ['diff?', 'patch?path=/etc/issue&']) {
      expect(
        (await tenant.api.refusal('GET', `/v1/snapshots/${id}/${route}from=${theirs.id}`)).status,
      ).toBe(404);
    }
  });
});
