import type { DescField, DescMessage, MessageShape } from '@bufbuild/protobuf';
import { isReflectMessage, reflect, type ReflectMessage } from '@bufbuild/protobuf/reflect';

/** Puts `change` of each string in its place, at any depth, so that no new field is forgotten. */
export function changeStrings<Schema extends DescMessage>(
  schema: Schema,
  message: MessageShape<Schema>,
  change: (text: string, field: DescField) => string,
): void {
  visit(reflect(schema, message, false), change);
}

function visit(message: ReflectMessage, change: (text: string, field: DescField) => string): void {
  for (const field of message.fields) {
    if (!message.isSet(field)) continue;
    const take = (value: unknown, put: (text: string) => void): void => {
      if (typeof value === 'string') put(change(value, field));
      else if (isReflectMessage(value)) visit(value, change);
    };
    if (field.fieldKind === 'list') {
      const list = message.get(field);
      for (const [index, item] of list.entries()) take(item, (text) => list.set(index, text));
    } else if (field.fieldKind === 'map') {
      const map = message.get(field);
      for (const [key, item] of map.entries()) take(item, (text) => map.set(key, text));
    } else {
      take(message.get(field), (text) => message.set(field, text));
    }
  }
}
