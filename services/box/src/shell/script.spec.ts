import { describe, expect, it } from '@jest/globals';

import { fillPlaceholders, parseScript } from './script.js';

const call = (tool: string, args = '{}', server = 'sessionboxer'): unknown => ({
  server,
  tool,
  args,
});

describe('a script', () => {
  it('has a step for each line that it knows', () => {
    expect(parseScript('$ sleep 1 &\r\n@desktop.key {"a":1}\nrecall\nfail no luck')).toEqual([
      { kind: 'command', command: 'sleep 1 &' },
      { kind: 'tools', calls: [call('key', '{"a":1}', 'desktop')] },
      { kind: 'recall' },
      { kind: 'fail', reason: 'no luck' },
    ]);
  });

  it('takes lines that only resemble steps for prose', () => {
    expect(parseScript('$5 each\nfailure\nrecall this\n@ noon\n\n$')).toEqual([]);
  });

  it('groups neighbouring tool lines that end in &', () => {
    expect(parseScript('@a &\n\n@b {"n":1} &\n@c\n@d &')).toEqual([
      { kind: 'tools', calls: [call('a'), call('b', '{"n":1}')] },
      { kind: 'tools', calls: [call('c')] },
      { kind: 'tools', calls: [call('d')] },
    ]);
  });
});

describe('a placeholder', () => {
  it('keeps the arguments valid JSON', () => {
    const args = fillPlaceholders('{"a":"<{{title}}>","b":{{n}}}', { title: '"$&"\n', n: 2 });
    expect(JSON.parse(args)).toEqual({ a: '<"$&"\n>', b: 2 });
  });

  it('must name a field of the last result', () => {
    expect(() => fillPlaceholders('{{toString}}', {})).toThrow("no field 'toString'");
  });
});
