import { afterEach, describe, expect, it } from '@jest/globals';
import { TurnOutcome } from '@sessionboxer/contracts';

import { resultsIn, TestBox } from '../testing/test-box.js';

const waitFor = (file: string): string => `until [ -e ${file} ]; do sleep 0.02; done`;
const waitForEndOf = (pidFile: string): string =>
  `while [ -e /proc/$(cat ${pidFile}) ]; do sleep 0.02; done; echo ended`;

afterEach(() => TestBox.removeAll());

describe('a turn', () => {
  it('waits for ready, and runs once however often it is ordered', async () => {
    const box = await TestBox.create();
    const turn = { id: 'first', text: '$ echo ran | tee -a runs' };
    await box.boot({ turn });
    box.order();
    await box.ending(turn);
    box.order();

    expect((await box.play('$ cat runs')).text).toBe('ran\n');
    expect(box.link.records.map(({ seq, fact }) => `${seq} ${fact.case}`)).toEqual([
      '1 report',
      '2 ready',
      '3 conversationOpened',
      '4 output',
      '5 turnResult',
      '6 output',
      '7 turnResult',
    ]);
  });

  it('runs as the agent, with the ordered environment, first in line for a memory kill', async () => {
    const box = await TestBox.ready({ env: { GREETING: 'hi' } });
    const { text } = await box.play(
      '$ echo $(id -u) $(id -G) $HOME $PWD $GREETING $(cat /proc/$PPID/oom_score_adj)',
    );
    expect(text).toBe('1000 1000 /home/agent /workspace hi 1000\n');
  });

  it('never reaches the agent if it arrives cancelled', async () => {
    const box = await TestBox.ready();
    expect((await box.play('$ touch ran', { cancel: true })).result).toMatchObject({
      outcome: TurnOutcome.CANCELLED,
      reachedAgent: false,
    });
    expect((await box.play('$ ls\nrecall')).text).toBe('');
  });

  it("kills the command's process group when cancelled, and runs no further line", async () => {
    const box = await TestBox.ready();
    const turn = box.begin('$ sleep 1000 & echo $! > pid; echo started; wait\n$ echo further');
    await box.heard('started');
    box.order({ turn: { ...turn, cancel: true } });

    expect(await box.ending(turn)).toMatchObject({
      text: 'started\n',
      result: { outcome: TurnOutcome.CANCELLED },
    });
    expect((await box.play(`$ ${waitForEndOf('pid')}`)).text).toBe('ended\n');
  });

  it('leaves no command running when it fails for silence', async () => {
    const box = await TestBox.ready({ silenceLimitMs: 2000 });
    const { result } = await box.play('$ echo $$ > pid; exec sleep 1000');
    expect(result.error).toContain('silent for 2 s');
    expect(await box.sh(waitForEndOf('/workspace/pid'))).toBe('ended\n');
  });

  it('warns once of junk on the protocol stream, and goes on', async () => {
    const box = await TestBox.ready();
    const junk = `$ printf 'junk\\n[1]\\nno newline' > /proc/$PPID/fd/1; echo fine`;
    for (const turn of [await box.play(junk), await box.play(junk)]) {
      expect(turn).toMatchObject({ text: 'fine\n', warnings: [expect.stringMatching(/junk$/)] });
    }
  });

  it('passes NUL bytes, broken UTF-8 and a 20 MB line', async () => {
    const box = await TestBox.ready();
    expect((await box.play(`$ printf 'a\\0b\\377'`)).text).toBe('a\0b\uFFFD');
    const { text } = await box.play(`$ yes 'a😀' | head -n 4000000 | tr -d '\\n'`);
    expect(text === 'a😀'.repeat(4_000_000)).toBe(true);
  });

  it('loses no output to a lost link, and repeats only what was not stored', async () => {
    const box = await TestBox.ready();
    const turn = box.begin(
      `$ echo stored; ${waitFor('a')}; echo unstored; ${waitFor('b')}; echo unheard; touch c`,
    );
    await box.heard('stored');
    const first = box.link;
    first.stores = false;
    await box.sh('touch /workspace/a');
    await box.heard('unstored');
    first.drop();
    await box.sh(`cd /workspace; touch b; ${waitFor('c')}`);

    const second = await box.connect();
    box.order();
    expect((await box.ending(turn)).text).toBe('unstored\nunheard\n');
    expect(second.bootId).toBe(first.bootId);
    expect(second.records[0]).toEqual(first.records.at(-1));
  });

  it('holds the agent up while the journal is full, and drops nothing', async () => {
    const box = await TestBox.ready();
    const { link } = box;
    link.stores = false;
    const turn = box.begin(`$ head -c 50000000 /dev/zero | tr '\\0' x; touch done`);
    await link.until(() => link.recordBytes > 30_000_000);
    expect(await box.sh('ls /workspace')).toBe('');

    link.stores = true;
    link.send({ case: 'storedThrough', value: link.records.length });
    expect((await box.ending(turn)).text).toHaveLength(50_000_000);
  });

  it('goes on after a pause of the box', async () => {
    const box = await TestBox.ready();
    const turn = box.begin(`$ echo before; ${waitFor('go')}; echo after`);
    await box.heard('before');
    await box.container.pause();
    box.order();
    await box.container.unpause();
    await box.sh('touch /workspace/go');
    expect((await box.ending(turn)).text).toBe('before\nafter\n');
    expect(resultsIn(box.link.records)).toHaveLength(1);
  });
});

describe('the conversation', () => {
  it('outlives a stop in the middle of a turn', async () => {
    const box = await TestBox.ready();
    box.begin('$ echo started; sleep 1000');
    await box.heard('started');
    await box.reboot();
    expect(await box.play('recall')).toMatchObject({
      text: '$ echo started; sleep 1000\n',
      warnings: [],
    });
  });

  it('outlives its agent', async () => {
    const box = await TestBox.ready();
    expect((await box.play('$ kill -9 $PPID')).result.error).toContain('killed by SIGKILL');
    expect((await box.play('recall')).text).toBe('$ kill -9 $PPID\n');
  });

  it('begins anew, with a warning first, when the memory is gone', async () => {
    const box = await TestBox.ready();
    await box.play('$ rm -r ~/.shell-agent');
    await box.reboot();
    expect((await box.play('recall\n$ echo hi')).pieces).toEqual([
      { case: 'warning', value: expect.stringContaining('memory of earlier turns is gone') },
      { case: 'text', value: 'hi\n' },
    ]);
    expect((await box.play('hello')).warnings).toEqual([]);
  });
});

describe('the daemon', () => {
  it("makes the agent's folders in an image that lacks them", async () => {
    const box = await TestBox.ready();
    await box.sh('rm -r /workspace /home/agent');
    await box.reboot();
    expect((await box.play('$ stat -c %u:%g . ~')).text).toBe('1000:1000\n1000:1000\n');
  });

  it('exits cleanly on SIGTERM', async () => {
    const box = await TestBox.ready();
    await box.container.stop({ t: 120 });
    expect((await box.container.inspect()).State.ExitCode).toBe(0);
  });

  it("lets the agent's user dial no link", async () => {
    const box = await TestBox.ready();
    expect((await box.play('$ : > /run/sessionboxer/dial-$$')).text).toContain('Permission denied');
  });
});
