import { describe, expect, it } from '@jest/globals';
import type { Session } from '../client/session.js';
import { ofKind, outline } from '../client/transcript.js';
import { runImage } from '../harness/docker.js';
import { Gate } from './agents.js';
import { git, tenant } from './fixtures.js';

const READ_SESSION_FILE = '$ cat /workspace/.sessionboxer/session.json';

async function jsonFrom(session: Session, line: string): Promise<unknown> {
  return JSON.parse(await session.ask(line));
}

describe('what an agent knows and may do', () => {
  it('finds its session in session.json, after a rename and in a fork too', async () => {
    const origin = await tenant.start({ title: 'Origin' });
    const { url, createdAt } = await origin.view();
    expect(await jsonFrom(origin, READ_SESSION_FILE)).toEqual({
      id: origin.id,
      title: 'Origin',
      url,
      provider: 'shell',
      model: null,
      environment: 'docker-linux',
      guest: null,
      createdAt,
      forkedFrom: null,
      createdBy: expect.objectContaining({ kind: 'user' }),
      branch: 'main',
      snapshotCount: 0,
      sessionboxerVersion: expect.stringMatching(/^\d+\.\d+\.\d+/),
      agentTools: 'all',
    });

    await origin.change({ title: 'Renamed' });
    const snapshot = await origin.snapshot();
    expect(await jsonFrom(origin, READ_SESSION_FILE)).toMatchObject({
      title: 'Renamed',
      snapshotCount: 1,
    });

    const fork = await origin.fork({ snapshotId: snapshot.id, title: 'Fork' });
    const facts = {
      id: fork.id,
      title: 'Fork',
      snapshotCount: 0,
      forkedFrom: { sessionId: origin.id, snapshotId: snapshot.id },
    };
    expect(await jsonFrom(fork, READ_SESSION_FILE)).toMatchObject(facts);
    expect(await jsonFrom(fork, '@whoami {}')).toMatchObject(facts);
  });

  it('learns from whoami what is true, whatever it wrote in session.json', async () => {
    const { url } = await git.create('app', { 'README.md': 'An app\n' });
    const session = await tenant.start({ repos: [{ url }] });
    await session.setQueue('pause');
    await session.send('later', 'queue');

    const forge = `$ echo '{"id": "another"}' > /workspace/.sessionboxer/session.json`;
    expect(await jsonFrom(session, `${forge}\n@whoami {}`)).toMatchObject({
      id: session.id,
      status: 'running',
      queueLength: 1,
      repos: [{ name: 'app', url }],
    });
    expect(ofKind(await session.transcript(), 'marker')).toEqual([]);
  });

  it('has each action marked at its place among its words', async () => {
    const session = await tenant.start();
    const lines = [
      '$ echo one; touch early',
      '@title_set {"title": "A better name"}',
      `${READ_SESSION_FILE} | grep -o 'A better name'`,
      '@snapshot {}',
      '$ echo three; touch late',
    ];
    await session.ask(...lines);

    const [listed] = await session.snapshots();
    const snapshot = await session.taken(listed ?? { id: 'none' });
    expect(snapshot).toMatchObject({ ordinal: 1, reason: 'manual' });
    expect(await runImage(snapshot.image, 'ls /workspace')).toBe('early\n');
    expect((await session.view()).title).toBe('A better name');
    expect(outline(await session.transcript())).toEqual([
      `message: ${lines.join('\n')}`,
      'text: one',
      'marker: renamed the Session to A better name',
      'text: {"title":"A better name"}\nA better name',
      'snapshot: 1',
      'marker: took Snapshot 1',
      expect.stringMatching(
        new RegExp(`^text: {"id":"${snapshot.id}","ordinal":1,"state":"ready".*}\nthree$`),
      ),
      'turn_end: done',
    ]);
  });

  it('is told what was wrong with a call, which then leaves no marker', async () => {
    const session = await tenant.start({ title: 'Unchanged' });
    const reply = await session.ask(
      '@title_set {"title": ""}',
      '@title_set {"name": "x"}',
      '@no_such_tool {}',
    );

    expect(reply.split('\n')).toEqual([
      expect.stringMatching(/^error: .*title/),
      expect.stringMatching(/^error: .*title/),
      expect.stringMatching(/^error: .*no_such_tool/),
    ]);
    expect((await session.view()).title).toBe('Unchanged');
    expect(ofKind(await session.transcript(), 'marker')).toEqual([]);
  });

  it('loses its tools when they are switched off, and gets them back, with its memory intact', async () => {
    const session = await tenant.start();
    await session.ask('a note from before');

    await session.change({ agentTools: 'off' });
    expect(await session.ask('@whoami {}')).toMatch(/^error: .*no MCP server 'sessionboxer'/);
    expect(await jsonFrom(session, READ_SESSION_FILE)).toMatchObject({ agentTools: 'off' });
    expect(await session.ask('recall')).toContain('a note from before');

    await session.change({ agentTools: 'session' });
    expect(await jsonFrom(session, '@whoami {}')).toMatchObject({
      id: session.id,
      agentTools: 'session',
    });
    expect(await session.ask('recall')).toContain('a note from before');
  });

  it('is refused a tool at once when they are switched off in the middle of its turn', async () => {
    const session = await tenant.start({ title: 'Unchanged' });
    const gate = new Gate(session);
    const message = await session.send(
      ['@whoami {}', gate.line, '@title_set {"title": "Changed"}'].join('\n'),
    );
    await session.hasSaid(message, session.id);

    await session.change({ agentTools: 'off' });
    await gate.open();
    expect((await session.settled(message)).reply).toMatch(/\nerror: .*"off"/);
    expect((await session.view()).title).toBe('Unchanged');
  });
});
