import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { type Caller, newCaller, Refusal } from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { commonConfig, createLogger } from '@sessionboxer/service-kit';
import { createTestDatabase, type TestDatabase } from '@sessionboxer/testing';
import { Api1798156801000 } from '../1798156801000-api.js';
import { type Answer, KeyedRequests } from './keyed-requests.js';

const logger = createLogger('api', 'silent');
const reused = { kind: 'conflict', code: 'idempotency_key_reused' };

let database: TestDatabase;
let store: EventStore;
let requests: KeyedRequests;

function requestsSealedWith(token: string): KeyedRequests {
  const config = commonConfig.parse({
    SESSIONBOXER_DATABASE_URL: database.url,
    SESSIONBOXER_INSTALLATION: 'test',
    SESSIONBOXER_INTERNAL_TOKEN: token,
  });
  return new KeyedRequests(store, config, logger);
}

function ask(caller: Caller, outcome: string | Error, fingerprint = 'same'): Promise<Answer> {
  return requests.answer(caller, Buffer.from(fingerprint), async () => {
    if (typeof outcome !== 'string') throw outcome;
    return outcome;
  });
}

beforeAll(async () => {
  database = await createTestDatabase();
  const migrations = [Api1798156801000];
  store = await EventStore.open({ url: database.url, schema: 'api', migrations, logger });
  requests = requestsSealedWith(randomUUID());
});

afterAll(async () => {
  await store.close();
  await database.drop();
});

describe('a keyed request', () => {
  it('gets the first response again, without running', async () => {
    const caller = newCaller(randomUUID());
    expect(await ask(caller, 'first')).toEqual({ body: 'first', replayed: false });
    expect(await ask(caller, new Error('It ran.'))).toEqual({ body: 'first', replayed: true });
  });

  it('gives parallel repeats one answer', async () => {
    const caller = newCaller(randomUUID());
    const answers = await Promise.all(Array.from({ length: 20 }, (_, n) => ask(caller, `${n}`)));
    expect(new Set(answers.map(({ body }) => body)).size).toBe(1);
  });

  it('runs again after an outage, and its key stays taken', async () => {
    const caller = newCaller(randomUUID());
    const outage = new Refusal('unavailable', 'service_unavailable', 'Try again.');
    await expect(ask(caller, outage)).rejects.toBe(outage);
    await expect(ask(caller, 'other', 'different')).rejects.toMatchObject(reused);
    expect(await ask(caller, 'second')).toEqual({ body: 'second', replayed: false });
  });

  it('frees its key if its input was bad', async () => {
    const caller = newCaller(randomUUID());
    await expect(ask(caller, Refusal.invalidField('name', 'give one.'))).rejects.toThrow('name');
    expect((await ask(caller, 'mended', 'different')).body).toBe('mended');
  });

  it('is stored sealed', async () => {
    const caller = newCaller(randomUUID());
    await ask(caller, 'sbx_made_up');
    const rowsWith = (text: string): Promise<number> =>
      store.transact(caller, ({ sql }) =>
        sql.run('SELECT FROM keyed_requests WHERE position($1 IN sealed_response) > 0', [
          Buffer.from(text),
        ]),
      );
    expect([await rowsWith(''), await rowsWith('sbx_made_up')]).toEqual([1, 0]);
  });

  it('runs again once the internal token has changed', async () => {
    const caller = newCaller(randomUUID());
    await ask(caller, 'first');
    const later = requestsSealedWith(randomUUID());
    expect((await later.answer(caller, Buffer.from('same'), async () => 'second')).body).toBe(
      'second',
    );
  });

  it('loses its response after a day, but not its fingerprint', async () => {
    const [old, recent] = [newCaller(randomUUID()), newCaller(randomUUID())];
    await Promise.all([ask(old, 'first'), ask(recent, 'first')]);
    await store.transact(old, ({ sql }) =>
      sql.run(`UPDATE keyed_requests SET answered_at = now() - interval '25 hours'`),
    );

    await requests.prune();

    await expect(ask(old, 'other', 'different')).rejects.toMatchObject(reused);
    await expect(ask(old, 'second')).rejects.toMatchObject({ code: 'idempotency_key_expired' });
    expect((await ask(recent, 'second')).body).toBe('first');
  });
});
