import { randomUUID } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import { afterAll, afterEach, beforeAll, describe, expect, it } from '@jest/globals';
import { CredentialSetSchema, newCaller } from '@sessionboxer/contracts';
import { createTestDatabase, eventually, queryAsOwner } from '@sessionboxer/testing';
import * as fc from 'fast-check';
import { pino } from 'pino';
import { EntitySchema } from 'typeorm';
import { z } from 'zod';
import { CHECKPOINT_EVERY } from './checkpoints.js';
import {
  EventStore,
  Inbox,
  isolateByTenant,
  LeaseLost,
  Leases,
  listParked,
  OutboxRelay,
  TENANT_COLUMN,
  unpack,
  VersionConflict,
} from './index.js';

const logger = pino({ level: 'silent' });
const named = (name) => create(CredentialSetSchema, { name });
const nameIn = (envelope) => unpack([CredentialSetSchema], envelope).name;

let evolved = 0;
const list = {
  kind: 'list',
  revision: 1,
  events: [CredentialSetSchema],
  initial: [],
  evolve(state, event) {
    evolved++;
    return [...state, event.name];
  },
};

const listRows = new EntitySchema({
  name: 'lists',
  columns: {
    tenantId: { ...TENANT_COLUMN, primary: true },
    key: { type: 'text', primary: true },
    names: { type: 'text' },
    changedAt: { type: 'timestamptz', name: 'changed_at' },
  },
});

const listsProjection = {
  aggregate: list,
  tables: [listRows],
  apply: ({ manager }, { tenantId, key, state, events }) =>
    manager.upsert(listRows, { tenantId, key, names: state.join(), changedAt: events.at(-1).at }, [
      'tenantId',
      'key',
    ]),
};

class Lists1798156801000 {
  up = (runner) =>
    runner.query(`
      CREATE TABLE lists (
        tenant_id uuid, key text, names text, changed_at timestamptz, PRIMARY KEY (tenant_id, key));
      ${isolateByTenant('lists')}`);
  down = (runner) => runner.query('DROP TABLE lists');
}

let database;
let cleanups = [];
const schemas = ['store_test_a', 'store_test_b'];

/** Each call is as good as another process: it has connections and a process id of its own. */
async function openStore(schema = schemas[0]) {
  const store = await EventStore.open({
    url: database.url,
    schema,
    logger,
    migrations: [Lists1798156801000],
    projections: [listsProjection],
    published: schema === schemas[0] ? [CredentialSetSchema] : [],
  });
  let closing;
  const close = store.close.bind(store);
  store.close = () => (closing ??= close());
  cleanups.push(() => store.close());
  return store;
}

function started(thing) {
  cleanups.push(() => thing.stop());
  return thing;
}

const relayOf = (store, publish) =>
  started(new OutboxRelay(store, started(new Leases(store, logger)), logger, publish));
const add = (store, caller, key, ...names) =>
  store.transact(caller, (tx) => tx.execute(list, key, () => names.map(named)));
const load = (store, caller, key) => store.transact(caller, (tx) => tx.load(list, key));
const count = (store, table) => store.acrossTenants((sql) => sql.run(`SELECT FROM ${table}`));
const someone = () => newCaller(randomUUID());

/** An inbox whose effect is to copy each event's name to a list of its own store. */
function copyingInbox(store, check = () => undefined) {
  const inbox = new Inbox(store, logger);
  inbox.on(CredentialSetSchema, async (tx, key, { name }) => {
    await tx.execute(list, key, () => [named(name)]);
    check(name);
  });
  return inbox;
}

const envelopesOf = (store, caller, key, ...names) =>
  store.transact(caller, (tx) => tx.log('list', key, names.map(named)));

beforeAll(async () => {
  database = await createTestDatabase();
});
afterEach(async () => {
  for (const cleanup of cleanups.reverse()) await cleanup();
  cleanups = [];
  await queryAsOwner(database.url, `DROP SCHEMA IF EXISTS ${schemas.join()} CASCADE`);
});
afterAll(() => database.drop());

describe('appending', () => {
  it('does not bring back a log that has been erased', async () => {
    const [store, caller] = [await openStore(), someone()];
    const note = (key) =>
      store.transact(caller, (tx) => tx.logUnlessErased('list', key, [named('a')]));
    await note('gone');

    await store.transact(caller, (tx) => tx.eraseLog('list', 'gone'));

    expect(await note('gone')).toEqual([]);
    expect(await store.transact(caller, (tx) => tx.stream('list', 'gone').version())).toBe(0);
    expect(await note('other')).toHaveLength(1);
  });

  it('lets one of two writers at the same version win', async () => {
    const [store, caller] = [await openStore(), someone()];
    const results = await Promise.allSettled(
      ['first', 'second'].map((name) =>
        store.transact(caller, async (tx) => tx.append(tx.stream('list', 'k'), 0, [named(name)])),
      ),
    );

    const winners = results.filter(({ status }) => status === 'fulfilled');
    expect(winners).toHaveLength(1);
    expect(results.find(({ status }) => status === 'rejected').reason).toBeInstanceOf(
      VersionConflict,
    );
    expect(await load(store, caller, 'k')).toEqual(winners[0].value.map(nameIn));
    expect(await count(store, 'outbox')).toBe(1);
  });

  it('decides each of many parallel commands on what the one before it left', async () => {
    const [stores, caller] = [await Promise.all([openStore(), openStore()]), someone()];
    await Promise.all(
      Array.from({ length: 40 }, (_, index) =>
        stores[index % 2].transact(caller, (tx) =>
          tx.execute(list, 'k', (state) => [named(`${state.length}`)]),
        ),
      ),
    );

    expect(await load(stores[0], caller, 'k')).toEqual(
      Array.from({ length: 40 }, (_, n) => `${n}`),
    );
  });

  it('leaves no event, row or outbox entry of a transaction that fails', async () => {
    const store = await openStore();
    const failing = store.transact(someone(), async (tx) => {
      await tx.execute(list, 'k', () => [named('a')]);
      throw new Error('no');
    });

    await expect(failing).rejects.toThrow('no');
    for (const table of ['events', 'lists', 'outbox']) expect(await count(store, table)).toBe(0);
  });

  it('fails with the error of a statement that it did not wait for, and keeps nothing', async () => {
    const [store, caller] = [await openStore(), someone()];
    const row = { tenantId: caller.tenantId, key: 'k' };
    const twice = (afterwards) =>
      store.transact(caller, async (tx) => {
        for (const names of ['a', 'b']) tx.sql.table(listRows).insert({ ...row, names });
        await afterwards(tx);
      });

    await expect(twice(() => undefined)).rejects.toThrow('lists_pkey');
    await expect(twice((tx) => tx.load(list, 'k'))).rejects.toThrow('lists_pkey');

    expect(await count(store, 'lists')).toBe(0);
    expect(await load(store, caller, 'k')).toEqual([]);
  });

  it('keeps nothing of a transaction with a value that could not be sent', async () => {
    const store = await openStore();
    const failing = store.transact(someone(), async (tx) => {
      await tx.execute(list, 'k', () => [named('a')]);
      tx.sql.send('SELECT $1::jsonb', [{ count: 1n }]);
    });

    await expect(failing).rejects.toThrow('BigInt');
    expect(await count(store, 'events')).toBe(0);
  });

  it('takes no statement once its transaction has ended', async () => {
    const sql = await (await openStore()).transact(someone(), async (tx) => tx.sql);

    await expect(sql.run('SELECT FROM lists')).rejects.toThrow('has ended');
  });

  it('wakes another replica when its events can be read, and not for a failed transaction', async () => {
    const [store, other, caller] = [await openStore(), await openStore(), someone()];
    const heard = [];
    other.notifications.on(caller.tenantId, (name) => heard.push(name));
    const seen = Promise.withResolvers();
    other.notifications.on("list/it's", () => seen.resolve(load(other, caller, "it's")));

    await store
      .transact(caller, async (tx) => {
        await tx.execute(list, 'failed', () => [named('a')]);
        throw new Error('no');
      })
      .catch(() => undefined);
    await add(store, caller, "it's", 'a');

    expect(await seen.promise).toEqual(['a']);
    expect(heard).not.toContain('list/failed');
  });

  it('wakes another replica for more names than one notice holds', async () => {
    const [store, other, caller] = [await openStore(), await openStore(), someone()];
    const keys = Array.from({ length: 1_000 }, (_, n) => `"ключ"\n${n}`);
    const heard = new Set();
    other.notifications.on(caller.tenantId, (name) => heard.add(name));

    await store.transact(caller, async (tx) => keys.forEach((it) => tx.stream('list', it).touch()));

    await eventually(() => expect(heard).toEqual(new Set(keys.map((it) => `list/${it}`))));
  });

  it('wakes everyone when a replica dies, which may not have told all, but not when one stops', async () => {
    const [store, leaving] = [await openStore(), await openStore()];
    const heard = [];
    store.notifications.onAny((name) => heard.push(name));
    await add(leaving, someone(), 'last', 'a');
    await leaving.close();
    await eventually(() => expect(heard).toEqual(expect.arrayContaining(['list/last'])));
    await store.notifications.check();
    expect(heard).not.toContain(undefined);

    // It greets as a replica does, and holds no lock, as one that has died since.
    const greeting = JSON.stringify({ from: '1', touched: [], isLast: false });
    await queryAsOwner(database.url, `NOTIFY ${schemas[0]}, 'no notice'`);
    await queryAsOwner(database.url, `NOTIFY ${schemas[0]}, '${greeting}'`);

    await eventually(() => expect(heard).toContain(undefined));
  });

  it('folds only what follows the checkpoint, unless the fold has a new revision', async () => {
    const [store, caller] = [await openStore(), someone()];
    for (let n = 0; n < 110; n++) await add(store, caller, 'k', `${n}`);

    evolved = 0;
    expect(await load(store, caller, 'k')).toHaveLength(110);
    expect(evolved).toBeLessThan(CHECKPOINT_EVERY);

    evolved = 0;
    await store.transact(caller, (tx) => tx.load({ ...list, revision: 2 }, 'k'));
    expect(evolved).toBe(110);
  });

  it('carries out a repeated request once', async () => {
    const [store, caller] = [await openStore(), someone()];
    const send = () =>
      store.once(
        caller,
        (tx) => tx.execute(list, 'k', () => [named('a')]),
        (tx) => tx.load(list, 'k'),
      );

    expect(await Promise.all([send(), send(), send()])).toEqual([['a'], ['a'], ['a']]);
  });

  it('answers a repeated request, although its command would now be refused', async () => {
    const [store, caller] = [await openStore(), someone()];
    const addOnlyFirst = (names) => {
      if (names.length > 0) throw new Error('Refused');
      return [named('a')];
    };
    const send = () =>
      store.once(
        caller,
        (tx) => tx.execute(list, 'k', addOnlyFirst),
        async (tx, isFresh) => [isFresh, await tx.load(list, 'k')],
      );

    expect(await send()).toEqual([true, ['a']]);
    expect(await send()).toEqual([false, ['a']]);
  });

  it('undoes what was begun under a condition that does not hold', async () => {
    const [store, caller] = [await openStore(), someone()];
    const addIf = (isMet) =>
      store.transactIf(
        caller,
        async (tx) => (await tx.claim(caller.requestId)) && isMet,
        async (tx) => tx.append(tx.stream('list', 'k'), 0, [named('a')]).length,
      );

    expect(await addIf(false)).toBeUndefined();
    expect(await count(store, 'events')).toBe(0);
    expect(await addIf(true)).toEqual({ result: 1 });
    // Here the append fails too, which is of no account.
    expect(await addIf(true)).toBeUndefined();
    expect(await load(store, caller, 'k')).toEqual(['a']);
  });

  it('never acknowledges a transaction in which a statement has failed unseen', async () => {
    const [store, caller] = [await openStore(), someone()];
    const work = store.transact(caller, async (tx) => {
      await tx.log('list', 'k', [named('a')]);
      await tx.sql.run('SELECT 1 / 0').catch(() => undefined);
    });

    await expect(work).rejects.toThrow('rolled back');
  });

  it('keeps only the last event of an erased stream, and goes on counting from it', async () => {
    const [store, caller] = [await openStore(), someone()];
    await add(store, caller, 'k', ...Array.from({ length: 30 }, () => 'private'), 'gone');
    await store.transact(caller, (tx) => tx.stream('list', 'k').eraseHistory());

    expect(await count(store, 'checkpoints')).toBe(0);
    expect((await add(store, caller, 'k', 'later')).state).toEqual(['gone', 'later']);
    expect(await store.transact(caller, (tx) => tx.stream('list', 'k').version())).toBe(32);
  });
});

describe('what a service may do', () => {
  it("shows no other tenant's rows, even to a query without a filter", async () => {
    const [store, owner, other] = [await openStore(), someone(), someone()];
    await add(store, owner, 'k', 'a');
    const seenBy = (caller, table) =>
      store.transact(caller, (tx) => tx.sql.run(`SELECT FROM ${table}`));

    for (const table of ['events', 'outbox', 'lists']) {
      expect([await seenBy(owner, table), await seenBy(other, table)]).toEqual([1, 0]);
    }
  });

  it("refuses to write another tenant's row", async () => {
    const store = await openStore();
    const write = store.transact(someone(), (tx) =>
      tx.sql.run(`INSERT INTO lists (tenant_id, key) VALUES ($1, 'k')`, [randomUUID()]),
    );
    await expect(write).rejects.toThrow('row-level security');
  });

  it.each([
    ['rewrite an event', `UPDATE events SET type = ''`],
    ["read another service's events", `SELECT FROM ${schemas[1]}.events`],
    ['turn row-level security off', 'ALTER TABLE events DISABLE ROW LEVEL SECURITY'],
  ])('refuses to %s', async (_what, statement) => {
    const [store] = await Promise.all(schemas.map((schema) => openStore(schema)));
    await expect(store.acrossTenants((sql) => sql.run(statement))).rejects.toThrow(
      /permission denied|must be owner/,
    );
  });
});

describe('the relay', () => {
  it('does not skip a slow transaction that a later one has overtaken', async () => {
    const [store, caller, published] = [await openStore(), someone(), []];
    relayOf(store, async (envelopes) => void published.push(...envelopes.map(nameIn)));
    const [appended, mayCommit] = [Promise.withResolvers(), Promise.withResolvers()];

    // One key, so one shard: the slow row has the lower position in the same queue.
    const slow = store.transact(caller, async (tx) => {
      await tx.log('one', 'k', [named('slow')]);
      appended.resolve();
      await mayCommit.promise;
    });
    await appended.promise;
    await store.transact(caller, (tx) => tx.log('other', 'k', [named('fast')]));
    await eventually(() => expect(published).toEqual(['fast']));
    mayCommit.resolve();
    await slow;

    await eventually(() => expect(published).toEqual(['fast', 'slow']));
  });

  it('puts a row that it has not heard of before the one that wakes it', async () => {
    const [store, caller, published] = [await openStore(), someone(), []];
    relayOf(store, async (envelopes) => void published.push(...envelopes.map(nameIn)));
    const mute = await openStore();
    mute.notifications.announce = () => undefined;
    await add(store, caller, 'k', 'first');
    await eventually(async () => expect(await count(store, 'outbox')).toBe(0));

    await add(mute, caller, 'k', 'unheard');
    await add(store, caller, 'k', 'last');

    await eventually(() => expect(published).toEqual(['first', 'unheard', 'last']));
  });

  it("finds a row that woke nobody, while another tenant's keep coming", async () => {
    const [store, busy, published] = [await openStore(), someone(), new Set()];
    relayOf(store, async (envelopes) => envelopes.forEach((it) => published.add(nameIn(it))));
    const mute = await openStore();
    mute.notifications.announce = () => undefined;
    await add(store, busy, 'k', 'first');
    await eventually(async () => expect(await count(store, 'outbox')).toBe(0));

    await add(mute, someone(), 'k', 'unheard');

    await eventually(async () => {
      await add(store, busy, 'k', 'more');
      expect(published).toContain('unheard');
    });
  });

  it('repeats no effect after a crash between publishing and marking', async () => {
    const [doomed, consumer, caller] = [await openStore(), await openStore(schemas[1]), someone()];
    const inbox = copyingInbox(consumer);
    const delivered = [];
    const deliver = async (envelopes) => {
      for (const envelope of envelopes) await inbox.receive(envelope);
      delivered.push(...envelopes.map(nameIn));
    };
    await add(doomed, caller, 'k', 'a', 'b');

    // Its connections go, with its leases still held and the rows unmarked.
    relayOf(doomed, (envelopes) => deliver(envelopes).then(() => doomed.close()));
    await eventually(() => expect(delivered).toEqual(['a', 'b']));
    await doomed.close();
    const successor = await openStore();
    expect(await count(successor, 'outbox')).toBe(2);
    relayOf(successor, deliver);

    await eventually(async () => expect(await count(successor, 'outbox')).toBe(0));
    expect(delivered).toEqual(['a', 'b', 'a', 'b']);
    expect(await load(consumer, caller, 'k')).toEqual(['a', 'b']);
  });

  it("keeps each key's order with two replicas and a transport that fails", async () => {
    const [stores, caller] = [await Promise.all([openStore(), openStore()]), someone()];
    const firstSeen = new Map();
    let calls = 0;
    for (const store of stores) {
      relayOf(store, async (envelopes) => {
        const fails = ++calls % 3 === 0;
        for (const { stream, version } of fails ? envelopes.slice(0, 1) : envelopes) {
          firstSeen.set(stream, (firstSeen.get(stream) ?? new Set()).add(version));
        }
        if (fails) throw new Error('down');
      });
    }
    const keys = ['a', 'b', 'c', 'd', 'e', 'f'];
    const versions = Array.from({ length: 20 }, (_, n) => n + 1);
    await Promise.all(
      keys.flatMap((key) => versions.map((n) => add(stores[n % 2], caller, key, 'x'))),
    );

    await eventually(async () => expect(await count(stores[0], 'outbox')).toBe(0));
    expect(keys.map((key) => [...firstSeen.get(`list/${key}`)])).toEqual(keys.map(() => versions));
  });
});

describe('the inbox', () => {
  it('gives an event that arrives several times at once one effect', async () => {
    const [source, store, caller] = [await openStore(), await openStore(schemas[1]), someone()];
    const [envelope] = await envelopesOf(source, caller, 'k', 'a');
    const inbox = copyingInbox(store);
    await Promise.all([1, 2, 3].map(() => inbox.receive(envelope)));

    expect(await load(store, caller, 'k')).toEqual(['a']);
  });

  it('lets no effect outside its transaction happen for a repeat', async () => {
    const [source, store, caller] = [await openStore(), await openStore(schemas[1]), someone()];
    const [envelope] = await envelopesOf(source, caller, 'k', 'a');
    const [inbox, effects] = [new Inbox(store, logger), []];
    inbox.on(CredentialSetSchema, (tx, key) => tx.confirmed.then(() => effects.push(key)));
    await inbox.receive(envelope);
    await inbox.receive(envelope);

    expect(effects).toEqual(['k']);
  });

  it('parks a failing event with those behind it, and plays them in order once it is mended', async () => {
    const [source, store, caller] = [await openStore(), await openStore(schemas[1]), someone()];
    let isBroken = true;
    const inbox = copyingInbox(store, (name) => {
      if (isBroken && name === 'bad') throw new Error('cannot\0 take it');
    });
    const held = await envelopesOf(source, caller, 'held', 'before', 'bad', 'after');
    const free = await envelopesOf(source, caller, 'free', 'unaffected');
    for (const envelope of [...held, ...held, ...free]) await inbox.receive(envelope);

    expect(await load(store, caller, 'held')).toEqual(['before']);
    expect(await load(store, caller, 'free')).toEqual(['unaffected']);
    const parked = await store.acrossTenants(listParked);
    expect(parked.slice(0, 2).map(({ id, error }) => [id, error])).toEqual([
      [held[1].id, 'cannot take it'],
      [held[2].id, undefined],
    ]);

    isBroken = false;
    started(inbox).start();
    await eventually(async () => expect(await count(store, 'parked_events')).toBe(0));
    expect(await load(store, caller, 'held')).toEqual(['before', 'bad', 'after']);
  });
});

describe('after a restore without Kafka', () => {
  const age = (days) =>
    queryAsOwner(
      database.url,
      `SET sessionboxer.tenant = '*';
       ${schemas
         .map(
           (schema) => `
             UPDATE ${schema}.events SET stored_at = stored_at - interval '${days} days';
             UPDATE ${schema}.inbox SET received_at = received_at - interval '${days} days';
             UPDATE ${schema}.last_run SET at = at - interval '${days} days';`,
         )
         .join('')}`,
    );

  /** Publishes all that waits. */
  async function drain(store, publish) {
    const relay = relayOf(store, publish);
    await eventually(async () => expect(await count(store, 'outbox')).toBe(0));
    await relay.stop();
  }

  /** One run of an inbox, in which it prunes itself. */
  async function runOnce(store) {
    const inbox = new Inbox(store, logger);
    inbox.start();
    await eventually(async () =>
      expect(await count(store, "last_run WHERE at > now() - interval '1 hour'")).toBe(1),
    );
    await inbox.stop();
  }

  it.each([0, 100])(
    'gives each event its effect once and in order, from a backup %i days old',
    async (days) => {
      const [source, sink, caller] = [await openStore(), await openStore(schemas[1]), someone()];
      const inbox = copyingInbox(sink);
      const deliver = async (envelopes) => {
        for (const envelope of envelopes) await inbox.receive(envelope);
      };
      await add(source, caller, 'k', 'consumed');
      await drain(source, deliver);
      await add(source, caller, 'k', 'lost');
      await source.transact(caller, (tx) => tx.log('another', 'k', [named('lost too')]));
      await drain(source, async () => undefined);
      await add(source, caller, 'k', 'unsent');
      await age(days);

      await runOnce(sink);
      // As two replicas that start together.
      await Promise.all([source.resendRecent(), source.resendRecent()]);
      await drain(source, deliver);

      expect(await load(sink, caller, 'k')).toEqual(['consumed', 'lost', 'lost too', 'unsent']);
    },
  );

  it('sends nothing again that an inbox may have forgotten, or that was never published', async () => {
    const [source, sink, caller] = [await openStore(), await openStore(schemas[1]), someone()];
    const [old] = await envelopesOf(source, caller, 'k', 'old');
    await copyingInbox(sink).receive(old);
    for (let halfDay = 0; halfDay < 30; halfDay++) {
      await age(0.5);
      await Promise.all([runOnce(source), runOnce(sink)]);
    }

    expect(await count(sink, 'inbox')).toBe(0);
    await add(sink, caller, 'k', 'private');
    expect([await source.resendRecent(), await sink.resendRecent()]).toEqual([0, 0]);
  });
});

describe('read models', () => {
  it('are the same when rebuilt from events, and a rebuild publishes nothing', async () => {
    const store = await openStore();
    const callers = [someone(), someone()];
    const rows = () =>
      store.acrossTenants(({ manager }) =>
        manager.find(listRows, { order: { tenantId: 'ASC', key: 'ASC' } }),
      );
    const change = fc.tuple(
      fc.constantFrom(...callers),
      fc.constantFrom('a', 'b', 'c'),
      fc.array(fc.stringMatching(/^\w+$/), { minLength: 1, maxLength: 200, size: 'max' }),
    );

    await fc.assert(
      fc.asyncProperty(fc.array(change, { minLength: 1 }), async (changes) => {
        await Promise.all(changes.map(([caller, key, names]) => add(store, caller, key, ...names)));
        const [live, unsent] = [await rows(), await count(store, 'outbox')];
        await store.acrossTenants((sql) =>
          sql.run(`UPDATE lists SET names = 'damaged', key = key || '?'`),
        );
        await store.rebuildReadModels();

        expect(await rows()).toEqual(live);
        expect(await count(store, 'outbox')).toBe(unsent);
      }),
      { numRuns: 8, endOnFailure: true },
    );
  });
});

describe('waiting', () => {
  it('ends at an event from another replica, also after the listening connection was lost', async () => {
    const [waiter, writer, caller] = [await openStore(), await openStore(), someone()];
    const hasRead = Promise.withResolvers();
    const waiting = waiter.waitFor(caller, {
      stream: 'list/k',
      timeoutMs: 3_600_000,
      read: (tx) => tx.load(list, 'k').finally(hasRead.resolve),
      until: (names) => names.length > 0,
    });
    await hasRead.promise;
    const ended = await queryAsOwner(
      database.url,
      `SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_database ON database = oid
       WHERE locktype = 'advisory' AND datname = current_database()`,
    );
    await add(writer, caller, 'k', 'a');

    expect(ended).toHaveLength(2);
    expect(await waiting).toEqual(['a']);
  });
});

describe('leases', () => {
  const fenceOf = (store) =>
    store.acrossTenants(
      async (sql) =>
        (await sql.rows(z.object({ fence: z.coerce.number() }), 'SELECT fence FROM leases'))[0]
          .fence,
    );

  it('have one holder, until that releases it', async () => {
    const replicas = (await Promise.all([openStore(), openStore()])).map((store) =>
      started(new Leases(store, logger)),
    );
    const granted = (
      await Promise.all([...replicas, ...replicas].map((it) => it.tryAcquire('x')))
    ).filter(Boolean);
    expect(granted).toHaveLength(1);

    await granted[0][Symbol.asyncDispose]();
    expect(await replicas[1].tryAcquire('x')).toBeDefined();
  });

  it('are vacant unless a live process holds them, and wake those who wait when released', async () => {
    const [holder, dead, waiter] = [await openStore(), await openStore(), await openStore()];
    const held = await started(new Leases(holder, logger)).tryAcquire('box/held');
    await started(new Leases(dead, logger, 3_600_000)).tryAcquire('box/orphaned');
    await dead.close();
    const leases = started(new Leases(waiter, logger));
    const vacant = () => leases.vacantAmong(['box/held', 'box/orphaned', 'box/new']);
    await eventually(async () =>
      expect([...(await vacant())]).toEqual(['box/orphaned', 'box/new']),
    );
    const woken = new Promise((resolve) => waiter.notifications.on('box/held', resolve));

    await held[Symbol.asyncDispose]();

    expect(await woken).toBe('box/held');
    expect((await vacant()).size).toBe(3);
  });

  it("pass on without waiting out the term when the holder's process is gone", async () => {
    const [dead, alive] = [await openStore(), await openStore()];
    await started(new Leases(dead, logger, 3_600_000)).tryAcquire('x');
    await dead.close();

    const leases = started(new Leases(alive, logger));
    await eventually(async () => expect(await leases.tryAcquire('x')).toBeDefined());
  });

  it("refuse a frozen holder's write after its term, with a higher fence", async () => {
    const [frozen, other] = [await openStore(), await openStore()];
    const frozenLeases = new Leases(frozen, logger, 100);
    await frozenLeases.stop();
    const stale = await frozenLeases.tryAcquire('x');
    const staleFence = await fenceOf(frozen);

    const leases = started(new Leases(other, logger));
    await eventually(async () => expect(await leases.tryAcquire('x')).toBeDefined());

    await expect(frozen.acrossTenants((sql) => stale.check(sql))).rejects.toBeInstanceOf(LeaseLost);
    expect(stale.lost.aborted).toBe(true);
    expect(await fenceOf(other)).toBeGreaterThan(staleFence);
  });
});
