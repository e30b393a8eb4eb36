import { clone, create, type MessageInitShape } from '@bufbuild/protobuf';
import { type OutputSchema, type Record as BoxRecord, RecordSchema } from '@sessionboxer/contracts';
import {
  type Beginning,
  changeStrings,
  isTelling,
  MASK,
  type Secrets,
} from '@sessionboxer/service-kit';

const MAX_TAILS = 32;
const MAX_ID_LENGTH = 256;
const TOOL_CALL = 'toolCall:';

/** The end of a text that comes in pieces, where the next piece could complete a secret. */
export interface Tail extends Beginning {
  /** Which text: the answer, the thoughts, or one tool call's output. */
  readonly channel: string;
  /** How many of its bytes belong to a secret that began before it. */
  readonly overhang: number;
  /** How many of its bytes are in the transcript already. */
  readonly shown: number;
}

export interface Masked {
  readonly records: BoxRecord[];
  readonly tails: readonly Tail[];
}

/**
 * Masks every string in a daemon's records. A tail is held back until its text goes on or something
 * else is said, which keeps the order. It is remembered even then, in case the rest still comes.
 */
export function maskRecords(
  secrets: Secrets,
  records: readonly BoxRecord[],
  before: readonly Tail[],
): Masked {
  if (secrets.isEmpty) return { records: [...records], tails: [] };
  const masked: BoxRecord[] = [];
  let tails = before;
  for (const original of records) {
    const record = clone(RecordSchema, original);
    const piece = pieceOf(record, secrets);
    if (record.fact.case !== 'usage') {
      tails = tails.map((tail) => {
        if (tail.channel === piece?.channel || tail.shown === tail.length) return tail;
        masked.push(recordOf(record.seq, tail.channel, restOf(secrets, tail)));
        return { ...tail, shown: tail.length };
      });
    }
    changeStrings(RecordSchema, record, (text) => secrets.maskText(text));
    if (piece) {
      const earlier = tails.find(({ channel }) => channel === piece.channel);
      const { text, tail } = goOn(secrets, piece, earlier);
      tails = [...tails.filter((it) => it !== earlier), ...(tail ? [tail] : [])].slice(-MAX_TAILS);
      putText(record, text);
    }
    if (record.fact.case === 'turnResult') tails = [];
    masked.push(record);
  }
  return { records: masked, tails };
}

interface Piece {
  readonly channel: string;
  readonly text: string;
  readonly isLast?: boolean;
}

function goOn(secrets: Secrets, piece: Piece, earlier?: Tail): { text: string; tail?: Tail } {
  const { shown = 0, overhang: earlierOverhang = 0 } = earlier ?? {};
  const bytes = Buffer.concat([...(earlier ? [bytesOf(earlier)] : []), Buffer.from(piece.text)]);
  const beginning = secrets.beginningAtEndOf(bytes);
  const cut = bytes.length - (beginning?.length ?? 0);
  const { overhang } = secrets.mask(bytes, cut, earlierOverhang);
  const text = bytes.subarray(shown, cut).toString();
  if (!beginning) return { text };
  const tail = { ...beginning, channel: piece.channel, overhang, shown: Math.max(0, shown - cut) };
  return piece.isLast ? { text: text + restOf(secrets, tail) } : { text, tail };
}

function restOf(secrets: Secrets, tail: Tail): string {
  const bytes = bytesOf(tail);
  if (isTelling(tail)) bytes.fill(MASK);
  else secrets.mask(bytes, bytes.length, tail.overhang);
  return bytes.subarray(tail.shown).toString();
}

function bytesOf({ spelling, length }: Beginning): Buffer {
  return Buffer.from(spelling.subarray(0, length));
}

function pieceOf({ fact }: BoxRecord, secrets: Secrets): Piece | undefined {
  if (fact.case !== 'output') return undefined;
  const { piece } = fact.value;
  if (piece.case === 'text' || piece.case === 'thought')
    return { channel: piece.case, text: piece.value };
  if (piece.case !== 'toolCall') return undefined;
  const { id, output, status } = piece.value;
  const isLast = status === 'completed' || status === 'failed';
  return {
    channel: TOOL_CALL + secrets.maskText(id).slice(0, MAX_ID_LENGTH),
    text: output,
    isLast,
  };
}

/** A record that is left without text stays, since its number says how far all is stored. */
function putText({ fact }: BoxRecord, text: string): void {
  if (fact.case !== 'output') return;
  const { piece } = fact.value;
  if (piece.case === 'toolCall') piece.value.output = text;
  if (piece.case === 'text' || piece.case === 'thought')
    fact.value.piece = text ? { case: piece.case, value: text } : { case: undefined };
}

function recordOf(seq: number, channel: string, text: string): BoxRecord {
  const piece: MessageInitShape<typeof OutputSchema>['piece'] =
    channel === 'text' || channel === 'thought'
      ? { case: channel, value: text }
      : { case: 'toolCall', value: { id: channel.slice(TOOL_CALL.length), output: text } };
  return create(RecordSchema, { seq, fact: { case: 'output', value: { piece } } });
}
