import { create, type MessageInitShape } from '@bufbuild/protobuf';
import { describe, expect, it } from '@jest/globals';
import {
  ActorKind,
  type EntrySchema,
  type OutputSchema,
  TranscriptEntrySchema,
  TurnOutcome,
} from '@sessionboxer/contracts';
import * as fc from 'fast-check';
import { type EntryView, entryView, presentEntry } from './entry.view.js';
import { formatEvent } from './event-stream.js';

type Body = MessageInitShape<typeof EntrySchema>['body'];

function view(body: Body): EntryView {
  return presentEntry(
    create(TranscriptEntrySchema, { seq: 7, at: { seconds: 60n }, entry: { body } }),
  );
}

function output(piece: MessageInitShape<typeof OutputSchema>['piece']): Body {
  return { case: 'output', value: { piece } };
}

describe('a transcript entry', () => {
  const steps = [{ text: 'Test', status: 'pending' }];

  it.each<[object, Body]>([
    [
      {
        kind: 'message',
        text: 'Hi',
        messageId: 'm',
        attachments: [],
        author: { kind: 'self', name: 'Shell' },
      },
      {
        case: 'message',
        value: { id: 'm', text: 'Hi', author: { kind: ActorKind.SELF, name: 'Shell' } },
      },
    ],
    [{ kind: 'text', text: 'a' }, output({ case: 'text', value: 'a' })],
    [{ kind: 'thought', text: 'a' }, output({ case: 'thought', value: 'a' })],
    [{ kind: 'error', text: 'a' }, output({ case: 'warning', value: 'a' })],
    [{ kind: 'plan', steps }, output({ case: 'plan', value: { steps } })],
    [
      { kind: 'tool_call', toolCall: { id: 't', status: 'completed' }, text: 'ok' },
      output({ case: 'toolCall', value: { id: 't', status: 'completed', output: 'ok' } }),
    ],
    [
      { kind: 'turn_end', messageId: 'm', outcome: 'cut_short', error: null, usage: null },
      { case: 'turnEnd', value: { messageId: 'm', outcome: TurnOutcome.CUT_SHORT } },
    ],
    [
      { kind: 'snapshot', text: 'Snapshot #3', snapshotId: 's', ordinal: 3, sizeBytes: 2 ** 40 },
      { case: 'snapshot', value: { snapshotId: 's', ordinal: 3, sizeBytes: 2 ** 40 } },
    ],
    [
      { kind: 'marker', text: 'a' },
      { case: 'marker', value: 'a' },
    ],
    [
      { kind: 'error', text: 'a' },
      { case: 'error', value: 'a' },
    ],
    [{ kind: 'marker', text: expect.stringContaining('cannot show') }, { case: undefined }],
  ])('of the kind $kind has its documented shape', (fields, body) => {
    const expected = { seq: 7, at: '1970-01-01T00:01:00.000Z', inherited: false, ...fields };
    expect(view(body)).toEqual(expected);
    expect(entryView.parse(view(body))).toEqual(expected);
  });

  it('is one server-sent event, whatever its text', async () => {
    const pieces = fc.constantFrom('\n', '\r', '\0', '\ud800', 'id: 9', 'data: ', 'é');
    await fc.assert(
      fc.property(fc.string({ unit: pieces }), (value) => {
        const data = view(output({ case: 'text', value }));
        const onTheWire = Buffer.from(formatEvent({ id: 7, data })).toString();
        const [id, payload = '', ...rest] = onTheWire.split(/\r\n|\r|\n/);
        expect([id, JSON.parse(payload.replace(/^data: /, '')), rest]).toEqual([
          'id: 7',
          data,
          ['', ''],
        ]);
      }),
    );
  });
});
