import { describe, expect, it } from '@jest/globals';
import { SESSION_LABEL } from '@sessionboxer/docker';
import { eventually } from '@sessionboxer/testing';
import { ofInstallation, resourcesWith } from '../harness/docker.js';
import { loggedLines } from '../harness/search.js';
import { stack } from './fixtures.js';

describe('once every session has been deleted', () => {
  it('Docker holds no box and no snapshot of the installation', async () => {
    await eventually(async () => {
      expect(await resourcesWith(ofInstallation(stack.installation), SESSION_LABEL)).toMatchObject({
        containers: [],
        images: [],
      });
    });
  });

  it('no service has an event parked', async () => {
    await eventually(async () => {
      expect(await stack.operator.call('GET', '/v1/admin/parked-events')).toEqual({
        items: [],
        next: null,
      });
    });
  });

  it('no service has logged an error', async () => {
    expect(await loggedLines(/"level":"info"/)).not.toEqual([]);
    expect(await loggedLines(/"level":"(error|fatal)"/)).toEqual([]);
  });

  it('no box has asked for a host beyond this machine', async () => {
    expect(await loggedLines(/^The tests did not look up/)).toEqual([]);
  });
});
