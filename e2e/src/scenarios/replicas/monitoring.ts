import { describe, expect, it } from '@jest/globals';
import { eventually } from '@sessionboxer/testing';
import { z } from 'zod';
import { WAIT } from '../../client/api.js';
import { Metrics, totalOf } from '../../client/metrics.js';
import { tool } from '../../client/tools.js';
import { SERVICES } from '../../harness/stack.js';
import { collector, stack, tenant } from './fixtures.js';

const WORDS = 'words-of-the-user';

const logLine = z.looseObject({
  level: z.string(),
  time: z.iso.datetime(),
  service: z.enum(SERVICES),
  msg: z.string(),
  correlationId: z.string().optional(),
  traceId: z.string().optional(),
});

/** It throws for a line that is not one of a JSON log. */
function logLines(): z.output<typeof logLine>[] {
  return SERVICES.flatMap((service) => stack.outputsOf(service))
    .flatMap((output) => output.split('\n').slice(0, -1))
    .map((line) => logLine.parse(JSON.parse(line)));
}

describe('an operator', () => {
  it('follows one turn through calls, Kafka and BullMQ, in a trace, the logs and the metrics', async () => {
    const session = await tenant.start({ autoSnapshot: true });
    const text = [`$ echo ${WORDS} | tee changed`, tool('whoami', {})].join('\n');

    const { headers } = await tenant.api.send('POST', `${session.path}/messages`, { text }, WAIT);

    const correlationId = headers.get('x-correlation-id');
    const spansOfTurn = (): typeof collector.spans =>
      collector.spans.filter(
        ({ attributes }) => attributes.get('sessionboxer.correlation.id') === correlationId,
      );
    const toTurn = [
      'api: POST /v1/sessions/:id/messages',
      'sessions: sessions.v1.TurnService/SendMessage',
      'agents-runtime: process sessions.v1.TurnRequested',
      'agents-runtime: turn',
    ];
    await eventually(() =>
      expect(spansOfTurn().map((span) => collector.pathTo(span))).toEqual(
        expect.arrayContaining([
          [...toTurn, 'sessions: process runtime.v1.AgentOutput'],
          [
            ...toTurn,
            expect.stringMatching(/^mcp-gateway: .*\/Exchange$/),
            expect.stringMatching(/^policy: .*\/AuthorizeTool$/),
          ],
          [
            ...toTurn,
            'sessions: process runtime.v1.TurnEnded',
            'snapshots: process sessions.v1.SnapshotWanted',
            'snapshots: job commit',
            'sessions: process snapshots.v1.SnapshotReady',
          ],
        ]),
      ),
    );
    const traceIds = [...new Set(spansOfTurn().map(({ traceId }) => traceId))];
    expect(traceIds).toHaveLength(1);

    const logged = logLines().filter((line) => line.correlationId === correlationId);
    expect(new Set(logged.flatMap(({ traceId }) => traceId ?? []))).toEqual(new Set(traceIds));
    expect(logged.map(({ service }) => service)).toEqual(
      expect.arrayContaining(['api', 'sessions', 'agents-runtime', 'mcp-gateway', 'snapshots']),
    );

    for (const [service, name, labels] of [
      ['api', 'http_request_seconds_count', { route: '/v1/sessions/:id/messages', status: '202' }],
      ['sessions', 'rpc_seconds_count', { method: 'sessions.v1.TurnService/SendMessage' }],
      ['sessions', 'event_seconds_count', { type: 'runtime.v1.TurnEnded' }],
      ['snapshots', 'job_seconds_count', { kind: 'commit', outcome: 'done' }],
      ['agents-runtime', 'leases_held', { kind: 'box' }],
    ] as const) {
      const total = await totalOf(stack.replicasOf(service), `sessionboxer_${name}`, labels);
      expect([name, total]).toEqual([name, 1]);
    }
    const metrics = await Metrics.of(stack.firstOf('sessions'));
    expect(metrics.values('sessionboxer_ready')).toEqual([1]);
    expect(metrics.values('sessionboxer_events_parked')).toEqual([0]);
    expect(metrics.values('process_resident_memory_bytes')[0]).toBeGreaterThan(0);
    expect(metrics.text).not.toContain(session.id);
    expect([...collector.bodies, JSON.stringify(logLines())].join()).not.toContain(WORDS);
  });

  it("sees that each replica opens a tenant's vault for its first message only", async () => {
    const session = await tenant.start();
    const replicas = stack.replicasOf('sessions').length;
    const sent = new Set<unknown>();
    const callsOf = (method: string): string[][] =>
      collector.spans
        .filter(({ attributes }) => sent.has(attributes.get('sessionboxer.correlation.id')))
        .map((span) => collector.pathTo(span))
        .filter((path) => path.at(-1)?.endsWith(`/${method}`));

    const message = { text: '$ true' };
    while (sent.size < replicas + 3) {
      const { headers } = await tenant.api.send('POST', `${session.path}/messages`, message, WAIT);
      sent.add(headers.get('x-correlation-id'));
    }

    await eventually(() => {
      expect(callsOf('Authenticate')).toHaveLength(sent.size);
      expect(callsOf('SendMessage')).toHaveLength(sent.size);
    });
    const openings = callsOf('OpenSecretValues').filter((path) =>
      path[1]?.endsWith('/SendMessage'),
    );
    expect(openings.length).toBeLessThanOrEqual(replicas);
  });
});
