import { describe, expect, it } from '@jest/globals';
import { loadProblem } from './load.js';

const body = (...messages: object[]) => messages.map((it) => `${JSON.stringify(it)}\r\n`).join('');
const loaded = { stream: 'Loaded image: a:b\n' };

describe('the answer to a load', () => {
  it('is a success only if it says so', () => {
    expect(loadProblem(body(loaded))).toBeUndefined();
    expect(loadProblem('')).toBe('no answer');
  });

  it('gives the error in its body', () => {
    const message = 'max depth exceeded';
    expect(loadProblem(body({ errorDetail: { message }, error: message }))).toBe(message);
  });

  it('is a failure if the image was loaded but not unpacked', () => {
    const stream = 'Error unpacking image a:b: no space left on device';
    expect(loadProblem(body(loaded, { stream }))).toBe(stream);
  });
});
