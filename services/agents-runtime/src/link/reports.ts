import { create } from '@bufbuild/protobuf';
import {
  type Field,
  FieldType,
  type Question,
  QuestionKind,
  type Report,
  type Usage,
  UsageSchema,
} from '@sessionboxer/contracts';
import { z } from 'zod';

/** Far beyond any real figure, and far below where a sum would stop being a number. */
const MAX_FIGURE = 1e12;
const MAX_SETTING_LENGTH = 1_000;

/** The newer context, and the costs of both. A reading that is no figure is dropped. */
export function withUsage(before: Usage | undefined, next: Usage): Usage | undefined {
  const { contextUsedTokens, contextSizeTokens, addedCostUsd: added } = next;
  const figures = [contextUsedTokens, contextSizeTokens, added ?? 0];
  if (!figures.every((figure) => figure >= 0 && figure <= MAX_FIGURE)) return before;
  const earlier = before?.addedCostUsd;
  const addedCostUsd = added === undefined ? earlier : added + (earlier ?? 0);
  return create(UsageSchema, { contextUsedTokens, contextSizeTokens, addedCostUsd });
}

/** Whether the other services can rely on it. Its size is bounded by that of a record. */
export function isSoundReport({ news }: Report): boolean {
  if (news.case === 'question') return isSoundQuestion(news.value);
  if (news.case !== 'chosen') return true;
  const { model = '', options } = news.value;
  return [model, ...Object.entries(options).flat()].every(
    ({ length }) => length <= MAX_SETTING_LENGTH,
  );
}

function isSoundQuestion({ id, kind, fields }: Question): boolean {
  return (
    z.guid().lowercase().safeParse(id).success &&
    kind !== QuestionKind.UNSPECIFIED &&
    kind in QuestionKind &&
    fields.every(isSoundField)
  );
}

function isSoundField({ type, min = 0, max = 0 }: Field): boolean {
  return type !== FieldType.UNSPECIFIED && type in FieldType && Number.isFinite(min + max);
}
