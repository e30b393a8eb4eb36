import { isUtf8 } from 'node:buffer';
import { create } from '@bufbuild/protobuf';
import { type Patch, PatchSchema, Refusal } from '@sessionboxer/contracts';
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { type FileContent, MAX_FILE_BYTES } from './image-files.js';

const MAX_DIFF_MS = 1_000;

export function patchBetween(path: string, before: FileContent, after: FileContent): Patch {
  const sides = [before, after];
  if (sides.every((side) => side === 'absent')) {
    throw new Refusal('not_found', 'path_not_found', 'Neither snapshot has that path.', 'path');
  }
  if (sides.includes('not a file')) return without('It is not a regular file.');
  if (sides.includes('too large')) return without(`It is larger than ${MAX_FILE_BYTES} bytes.`);
  if (sides.some((side) => typeof side !== 'string' && (side.includes(0) || !isUtf8(side)))) {
    return without('It is not text.');
  }
  const value = createTwoFilesPatch(
    before === 'absent' ? '/dev/null' : `a${path}`,
    after === 'absent' ? '/dev/null' : `b${path}`,
    textOf(before),
    textOf(after),
    undefined,
    undefined,
    { timeout: MAX_DIFF_MS, headerOptions: FILE_HEADERS_ONLY },
  );
  if (value === undefined) return without('The two versions differ too much.');
  return create(PatchSchema, { result: { case: 'text', value } });
}

export function textOf(content: FileContent): string {
  return typeof content === 'string' ? '' : Buffer.from(content).toString();
}

function without(value: string): Patch {
  return create(PatchSchema, { result: { case: 'reason', value } });
}
