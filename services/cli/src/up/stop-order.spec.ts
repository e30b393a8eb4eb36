import { setImmediate as nextTurn } from 'node:timers/promises';
import { describe, expect, it } from '@jest/globals';
import { SERVICE_NAMES } from '@sessionboxer/service-kit';
import { stopInOrder } from './stop-order.js';

describe('stopping the services', () => {
  it('ends the API, then the runtime, before it begins on any other', async () => {
    const steps: string[] = [];
    await stopInOrder(async (name) => {
      steps.push(`begin ${name}`);
      await nextTurn();
      steps.push(`end ${name}`);
    });
    expect(steps.slice(0, 4)).toEqual([
      'begin api',
      'end api',
      'begin agents-runtime',
      'end agents-runtime',
    ]);
  });

  it('reaches every service although one fails, and reports that one', async () => {
    const stopped: string[] = [];
    const stopping = stopInOrder(async (name) => {
      stopped.push(name);
      if (name === 'api') throw new Error('Stuck.');
    });
    await expect(stopping).rejects.toThrow('Stuck.');
    expect(stopped.sort()).toEqual([...SERVICE_NAMES].sort());
  });
});
