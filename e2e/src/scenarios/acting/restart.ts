import { beforeAll, describe, expect, it } from '@jest/globals';
import { named, tool, use } from '../../client/tools.js';
import { stack, tenant } from '../fixtures.js';

describe('after policy and sessions are killed', () => {
  beforeAll(() => stack.startTwins());

  it('a card can still be allowed, a queued message keeps its author and its place, and cards expire', async () => {
    const [sender, target] = await Promise.all([tenant.start({ title: 'Sender' }), tenant.start()]);
    const message = { id: target.id, text: 'From afar.', when: 'queue' };
    await target.setQueue('pause');
    await use(sender, 'session_message', message);
    const card = await use(sender, 'session_create', { first_prompt: 'Hello.' });

    await Promise.all([stack.kill('policy'), stack.kill('sessions')]);
    const shortLife = { SESSIONBOXER_APPROVAL_SECONDS: '1' };
    await Promise.all([stack.start(shortLife), stack.startTwins(shortLife)]);

    const child = named(tenant, (await tenant.answer(String(card.id), 'allow')).result);
    expect((await sender.view()).children).toEqual([child.id]);
    const { items } = await target.queue();
    expect(items).toMatchObject([
      { author: { kind: 'session', name: 'Sender', sessionId: sender.id } },
    ]);
    expect(await sender.ask(tool('session_message', message))).toContain('still queued');
    await tenant.api.call('DELETE', `${target.path}/queue/${items[0]?.id ?? ''}`);
    expect(await use(sender, 'session_message', message)).toMatchObject({ delivery: 'queued' });

    const { id } = await use(sender, 'session_create', { first_prompt: 'Too late.' });
    expect(await use(sender, 'approval_wait', { id })).toMatchObject({ status: 'expired' });
    expect(
      (await tenant.api.refusal('POST', `/v1/approvals/${String(id)}/allow`)).detail,
    ).toContain('expired');
  });
});
