import { randomBytes, randomUUID } from 'node:crypto';
import { create } from '@bufbuild/protobuf';
import { afterEach, beforeEach, describe, expect, it } from '@jest/globals';
import { EnvelopeSchema } from '@sessionboxer/contracts';
import { eventually, requiredSetting } from '@sessionboxer/testing';
import { pino } from 'pino';
import { EXPRESS, InProcessHub, KafkaTransport } from './index.js';

const buses = {
  'in one process': () => {
    const hub = new InProcessHub();
    return { connect: async (service) => hub.connect(service), open: () => hub.open() };
  },
  'on Kafka': () => {
    const brokers = requiredSetting('SESSIONBOXER_KAFKA_BROKERS').split(',');
    const options = { brokers, installation: randomUUID(), logger: pino({ level: 'silent' }) };
    return {
      connect: (service) => KafkaTransport.connect({ ...options, service }),
      open: () => undefined,
    };
  },
};

const event = (key, version, bytes = 8) =>
  create(EnvelopeSchema, {
    id: randomUUID(),
    stream: `thing/${key}`,
    version,
    payload: { typeUrl: 'test', value: new Uint8Array(randomBytes(bytes)) },
  });

const idsOf = (envelopes) => envelopes.map(({ id }) => id);

describe.each(Object.entries(buses))('the event transport %s', (_name, makeBus) => {
  let bus;
  let transports;

  async function connect(service) {
    transports.push(await bus.connect(service));
    return transports.at(-1);
  }

  async function subscriber(service, sources, check = () => undefined) {
    const received = [];
    await (
      await connect(service)
    ).subscribe(sources, async (envelope) => {
      await check(envelope);
      received.push(envelope);
    });
    return received;
  }

  /** As a relay does. */
  const publishUntilTaken = (transport, envelopes) =>
    eventually(() => transport.publish(envelopes));

  beforeEach(() => {
    [bus, transports] = [makeBus(), []];
  });
  afterEach(() => Promise.all(transports.map((transport) => transport.close())));

  it("gives each subscriber its sources' events and no others, in order within a key", async () => {
    const [north, south] = [await connect('north'), await connect('south')];
    const both = await subscriber('both', ['north', 'south']);
    const one = await subscriber('one', ['north']);
    bus.open();
    const keys = ['a', 'b', 'c', 'd', 'e'];
    const fromNorth = Array.from({ length: 200 }, (_, n) => event(keys[n % keys.length], n));

    await south.publish([event('south', 1)]);
    await north.publish(fromNorth.slice(0, 100));
    await north.publish(fromNorth.slice(100));

    await eventually(() => expect([both.length, one.length]).toEqual([201, 200]));
    for (const key of keys) {
      const ofKey = (envelopes) =>
        idsOf(envelopes.filter(({ stream }) => stream === `thing/${key}`));
      expect([ofKey(both), ofKey(one)]).toEqual([ofKey(fromNorth), ofKey(fromNorth)]);
    }
    expect(transports.map((transport) => transport.problem()).filter(Boolean)).toEqual([]);
  });

  it('keeps the order between express events and the others', async () => {
    const source = await connect(EXPRESS.source);
    const reader = await subscriber(EXPRESS.reader, [EXPRESS.source]);
    const other = await subscriber('other', [EXPRESS.source]);
    bus.open();
    const [express, common] = [EXPRESS.types[0], 'test'].map(
      (type) => `type.googleapis.com/${type}`,
    );
    const sent = [common, express, common, express, common].map((typeUrl, version) =>
      create(EnvelopeSchema, {
        id: randomUUID(),
        stream: 'thing/k',
        version,
        payload: { typeUrl },
      }),
    );
    await source.publish(sent);

    const forOther = sent.filter(
      ({ payload }) => payload.typeUrl === common || !(source instanceof KafkaTransport),
    );
    await eventually(() => expect([reader, other].map(idsOf)).toEqual([sent, forOther].map(idsOf)));
  });

  it('loses nothing that was published before a subscriber had started', async () => {
    const early = event('k', 1);
    const publishing = (await connect('source')).publish([early]);
    const received = await subscriber('late', ['source']);
    bus.open();
    await publishing;

    await eventually(() => expect(idsOf(received)).toEqual([early.id]));
  });

  it('is blank until it stores an event of that very service', async () => {
    const [source, other] = [await connect('source'), await connect('other')];
    bus.open();
    await source.publish([event('k', 1)]);

    const storesEvents = source instanceof KafkaTransport;
    expect([await source.isBlank(), await other.isBlank()]).toEqual([false, storesEvents]);
  });

  it('carries large binary events whole, several at a time', async () => {
    const [source, received] = [await connect('source'), await subscriber('sink', ['source'])];
    bus.open();
    const large = [1, 2, 3].map((version) => event('k', version, 700_000));
    await source.publish(large);

    await eventually(() => expect(received).toHaveLength(3));
    expect(
      received.map(({ payload }, n) => Buffer.compare(payload.value, large[n].payload.value)),
    ).toEqual([0, 0, 0]);
  });

  it('delivers a refused event again, however it was refused, before the next of its key', async () => {
    const events = [1, 2, 3].map((version) => event('k', version));
    // More failures than kafkajs retries, and of a kind on which it gives up at once.
    let failuresLeft = 8;
    const source = await connect('source');
    const received = await subscriber('sink', ['source'], ({ version }) => {
      if (version === 2 && failuresLeft-- > 0) throw new TypeError('not now');
    });
    bus.open();
    await publishUntilTaken(source, events);

    await eventually(() => expect([...new Set(idsOf(received))]).toEqual(idsOf(events)));
    expect(failuresLeft).toBeLessThan(0);
  });

  it('lets a delivery finish when it closes, and then takes no more', async () => {
    const [entered, mayFinish] = [Promise.withResolvers(), Promise.withResolvers()];
    const source = await connect('source');
    const received = await subscriber('sink', ['source'], () => {
      entered.resolve();
      return mayFinish.promise;
    });
    bus.open();
    const publishing = source.publish([event('k', 1)]);
    await entered.promise;

    const receivedAtClose = transports
      .at(-1)
      .close()
      .then(() => received.length);
    setImmediate(mayFinish.resolve);
    expect(await receivedAtClose).toBe(1);
    await publishing;
    await source.close();
    await expect(source.publish([event('k', 2)])).rejects.toThrow();
  });
});

describe("a Kafka consumer's lag", () => {
  it('is none after it has closed in the middle of a delivery', async () => {
    const bus = buses['on Kafka']();
    const [source, reader] = [await bus.connect('source'), await bus.connect('reader')];
    const [entered, mayFinish] = [Promise.withResolvers(), Promise.withResolvers()];
    await reader.subscribe(['source'], () => {
      entered.resolve();
      return mayFinish.promise;
    });
    await eventually(() => source.publish([event('a', 1)]));
    await entered.promise;

    setImmediate(mayFinish.resolve);
    await Promise.all([reader.close(), source.close()]);

    expect(await reader.countUnread()).toBe(0);
  });

  it('counts the events that it has not got through, and falls to none', async () => {
    const bus = buses['on Kafka']();
    const [source, reader] = [await bus.connect('source'), await bus.connect('reader')];
    const mayRead = Promise.withResolvers();
    try {
      await reader.subscribe(['source'], () => mayRead.promise);
      await eventually(() => source.publish([event('a', 1), event('a', 2), event('b', 1)]));
      expect(await reader.countUnread()).toBeGreaterThanOrEqual(3);
      mayRead.resolve();
      await eventually(async () => expect(await reader.countUnread()).toBe(0));
    } finally {
      mayRead.resolve();
      await Promise.all([source.close(), reader.close()]);
    }
  });
});
