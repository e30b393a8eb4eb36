import type { ServerHttp2Stream } from 'node:http2';
import { text } from 'node:stream/consumers';

import { afterEach, describe, expect, it } from '@jest/globals';
import { TurnOutcome } from '@sessionboxer/contracts';
import { AFTER_RECORD_HEADER } from '@sessionboxer/link';

import type { Handlers } from '../testing/runtime-end.js';
import { SHELL, TestBox, textIn } from '../testing/test-box.js';

/** `echo` returns its arguments, `after` its header, and `meet` answers only in pairs. */
function gateway(): Handlers {
  let meeting = Promise.withResolvers<void>();
  let met = 0;

  async function call(name: string, args: unknown, after: unknown): Promise<unknown> {
    if (name === 'refuse')
      return { isError: true, content: [{ type: 'text', text: 'No.\nWait.' }] };
    if (name === 'meet') {
      const { promise, resolve } = meeting;
      if (++met % 2 === 0) {
        meeting = Promise.withResolvers();
        resolve();
      }
      await promise;
    }
    return { content: [], structuredContent: name === 'after' ? { after } : args };
  }

  async function serve(stream: ServerHttp2Stream, after: unknown): Promise<void> {
    const { id, method, params } = JSON.parse(await text(stream));
    const serverInfo = { name: 'gateway', version: '1' };
    const result =
      method === 'tools/call'
        ? await call(params.name, params.arguments, after)
        : { ...params, capabilities: { tools: {} }, serverInfo, tools: [] };
    stream.respond({ ':status': 200 });
    stream.end(id === undefined ? '' : JSON.stringify({ jsonrpc: '2.0', id, result }, null, 2));
  }

  return { mcp: (stream, headers) => void serve(stream, Number(headers[AFTER_RECORD_HEADER])) };
}

afterEach(() => TestBox.removeAll());

describe('the shell agent', () => {
  it('replies with output in the order written, and goes on after a failure', async () => {
    const box = await TestBox.ready();
    const { text } = await box.play(
      '$ echo a; echo b > /dev/stderr; printf c; exit 3\nchatter\n$ kill -9 $$\n$ cat; echo d',
    );
    expect(text).toBe('a\nb\nc\nexit 3\nexit 137\nd\n');
  });

  it('neither waits for a background process nor breaks its pipe', async () => {
    const box = await TestBox.ready();
    const background = '(until [ -e go ]; do sleep 0.02; done; echo late && touch alive) &';
    expect((await box.play(`$ ${background} echo early`)).text).toBe('early\n');
    const next = await box.play('$ touch go; until [ -e alive ]; do sleep 0.02; done; echo alive');
    expect(next.text).toBe('alive\n');
  });

  it('ends the turn at `fail`', async () => {
    const box = await TestBox.ready();
    expect(await box.play('$ echo a\nfail on purpose\n$ echo b')).toMatchObject({
      text: 'a\n',
      result: { outcome: TurnOutcome.FAILED, error: 'on purpose', reachedAgent: true },
    });
  });

  it('remembers context and never runs it', async () => {
    const box = await TestBox.ready();
    expect((await box.play('hello', { briefing: '$ echo a', notes: ['fail b'] })).text).toBe('');
    expect((await box.play('recall')).text).toBe('$ echo a\nfail b\nhello\n');
  });

  it('runs a message that it cannot remember, and says so', async () => {
    const box = await TestBox.ready();
    await box.play('$ chmod a-w ~/.shell-agent/*');
    expect((await box.play('$ echo ran')).text).toMatch(/^error: .*remembered.*\nran\n$/);
  });

  it('replies to each tool line with one line', async () => {
    const box = await TestBox.ready({}, gateway());
    const lines = [
      '@echo {"id":"a\\"b"}',
      '@refuse',
      '@echo {"was":"{{id}}"}',
      '@echo [',
      '@desktop.key',
    ];
    expect((await box.play(lines.join('\n'))).text.split('\n')).toEqual([
      '{"id":"a\\"b"}',
      'error: No. Wait.',
      '{"was":"a\\"b"}',
      'error: The arguments of @echo must be a JSON object.',
      expect.stringContaining("error: This session has no MCP server 'desktop'"),
      '',
    ]);
  });

  it('runs tool lines that end in & in parallel', async () => {
    const box = await TestBox.ready({}, gateway());
    expect((await box.play('@meet {"n":1} &\n@meet {"n":2} &')).text).toBe('{"n":1}\n{"n":2}\n');
  });

  it('has its earlier words counted in a tool call', async () => {
    const box = await TestBox.ready({}, gateway());
    const { text } = await box.play('@echo\n$ seq 100000\n@after');
    const { after } = JSON.parse(text.slice(text.lastIndexOf('{')));
    expect(textIn(box.link.records.slice(0, after)).slice(-8)).toBe('\n100000\n');
  });

  it('keeps its tools across links, and loses them when the orders say so', async () => {
    const box = await TestBox.ready({}, gateway());
    await box.play('@echo');
    box.link.drop();
    await box.connect();
    expect((await box.play('@echo {"a":1}')).text).toBe('{"a":1}\n');

    box.order({ agent: { ...SHELL, mcpServers: [] } });
    expect((await box.play('@echo')).text).toContain("no MCP server 'sessionboxer'");
  });
});
