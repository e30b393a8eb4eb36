import type { JsonObject, JsonValue } from '@bufbuild/protobuf';
import { type Field, FieldType, LIMITS, Refusal } from '@sessionboxer/contracts';

/** Refuses values that do not fill in the card's fields. */
export function checkValues(fields: readonly Field[], values: JsonObject): void {
  if (JSON.stringify(values).length > LIMITS.answerLength) {
    throw Refusal.invalidField('values', `give at most ${LIMITS.answerLength} characters of JSON.`);
  }
  const given = new Map(Object.entries(values));
  for (const id of given.keys()) {
    if (!fields.some((field) => field.id === id)) refuse(id, 'the question has no such field.');
  }
  for (const field of fields) {
    const value = given.get(field.id);
    if (value === undefined ? field.required : !fits(field, value))
      refuse(field.id, `give ${wanted(field)}.`);
  }
}

function fits(
  { type, choices, min = -Infinity, max = Infinity }: Field,
  value: JsonValue,
): boolean {
  const isWithin = (size: number): boolean => size >= min && size <= max;
  const isChoice = (item: JsonValue): boolean => choices.some((choice) => choice.value === item);
  switch (type) {
    case FieldType.TEXT:
      // JSON Schema counts code points.
      return typeof value === 'string' && isWithin(Array.from(value).length);
    case FieldType.NUMBER:
      return typeof value === 'number' && isWithin(value);
    case FieldType.INTEGER:
      return typeof value === 'number' && Number.isInteger(value) && isWithin(value);
    case FieldType.BOOLEAN:
      return typeof value === 'boolean';
    case FieldType.CHOICE:
      return isChoice(value);
    case FieldType.CHOICES:
      return (
        Array.isArray(value) &&
        value.every(isChoice) &&
        new Set(value).size === value.length &&
        isWithin(value.length)
      );
    case FieldType.UNSPECIFIED:
      return false;
  }
}

const WANTED: Readonly<Record<FieldType, string>> = {
  [FieldType.UNSPECIFIED]: 'nothing',
  [FieldType.TEXT]: 'a string',
  [FieldType.NUMBER]: 'a number',
  [FieldType.INTEGER]: 'a whole number',
  [FieldType.BOOLEAN]: 'true or false',
  [FieldType.CHOICE]: "the value of one of the field's choices",
  [FieldType.CHOICES]: "a list of values of the field's choices, each once",
};

function wanted({ type, min, max }: Field): string {
  const unit = type === FieldType.TEXT ? ' characters' : '';
  const least = min === undefined ? '' : `, at least ${min}${unit}`;
  const most = max === undefined ? '' : `, at most ${max}${unit}`;
  return WANTED[type] + least + most;
}

function refuse(id: string, problem: string): never {
  throw Refusal.invalidField(`values.${id.slice(0, 200).toWellFormed()}`, problem);
}
