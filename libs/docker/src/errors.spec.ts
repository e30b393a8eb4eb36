import { describe, expect, it } from '@jest/globals';
import { isFromStoppingEngine } from './errors.js';

const refusal = (message) => ({ statusCode: 500, json: { message } });

describe("an engine's refusal", () => {
  it('shows that it is stopping only if its database is closed', () => {
    expect(isFromStoppingEngine(refusal('failed to create lease: database not open\n'))).toBe(true);
    expect(isFromStoppingEngine(refusal('no space left on device'))).toBe(false);
    expect(isFromStoppingEngine(new Error('database not open'))).toBe(false);
  });
});
