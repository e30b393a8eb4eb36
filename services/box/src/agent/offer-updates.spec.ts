import { describe, expect, it } from '@jest/globals';
import { create, toBinary } from '@bufbuild/protobuf';
import { OfferedCommandsSchema } from '@sessionboxer/contracts';
import { MAX_RECORD_BYTES } from '@sessionboxer/link';

import { offerIn, parseOptions } from './offer-updates.js';

describe('what an agent offers', () => {
  it('has the model apart, groups flattened and switches as words, and skips the unknown', () => {
    const group = (value) => ({ group: value, name: value, options: [{ value, name: value }] });
    const options = [group('a'), group('b')];
    expect(
      parseOptions([
        { id: 'fast', name: 'Fast', type: 'boolean', currentValue: true },
        { id: 'dial', name: 'Dial', type: 'slider', currentValue: 3 },
        { id: 'brain', name: 'Brain', category: 'model', currentValue: 'b', options },
      ]),
    ).toMatchObject({
      model: { id: 'brain', current: 'b', choices: [{ value: 'a' }, { value: 'b' }] },
      options: [{ id: 'fast', current: 'true', choices: [{ value: 'true' }, { value: 'false' }] }],
    });
  });

  it('fits a record, however many commands there are', () => {
    const availableCommands = Array(5000).fill({ name: 'x', description: '€'.repeat(1000) });
    const update = { sessionUpdate: 'available_commands_update', availableCommands };
    const offered = create(OfferedCommandsSchema, { commands: offerIn({ update }).commands });
    expect(offered.commands.length).toBeGreaterThan(100);
    expect(toBinary(OfferedCommandsSchema, offered).length).toBeLessThan(MAX_RECORD_BYTES);
  });
});
