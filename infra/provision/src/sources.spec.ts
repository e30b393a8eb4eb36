import { describe, expect, it, jest } from '@jest/globals';
import { Progress } from './progress.js';
import { firstAvailable, type Source } from './sources.js';

const absent = () => undefined;
const broken = () => Promise.reject(new Error('The download failed.'));

function choose(sources: Source<string>[], signal = new AbortController().signal) {
  const progress = new Progress(() => undefined);
  return firstAvailable({ signal, progress }, { name: 'Redis', sources, advice: 'Install it.' });
}

describe('choosing a source', () => {
  it('takes the first that gives the part, and tries no later one', async () => {
    const later = jest.fn(() => 'container');
    expect(await choose([absent, () => 'installed', later])).toBe('installed');
    expect(later).not.toHaveBeenCalled();
  });

  it('goes on after one that fails', async () => {
    expect(await choose([broken, () => 'container'])).toBe('container');
  });

  it('ends with what failed and what to do', async () => {
    await expect(choose([absent, broken])).rejects.toThrow(
      'The download failed.\n\nCould not get Redis. Install it.',
    );
  });

  it('does not take an interruption for a failed source', async () => {
    const stop = new AbortController();
    const interrupted = () => {
      stop.abort(new Error('Ctrl-C'));
      return broken();
    };
    await expect(choose([interrupted, () => 'container'], stop.signal)).rejects.toThrow('Ctrl-C');
  });
});
