import type { JsonObject, JsonValue } from '@bufbuild/protobuf';

/** An answer's values are JSON and no fields, so the masking of requests passes them by. */
export function maskValues(values: JsonObject, mask: (text: string) => string): JsonObject {
  const masked = (value: JsonValue): JsonValue => {
    if (typeof value === 'string') return mask(value);
    if (Array.isArray(value)) return value.map(masked);
    return value !== null && typeof value === 'object' ? maskValues(value, mask) : value;
  };
  return Object.fromEntries(Object.entries(values).map(([id, value]) => [id, masked(value)]));
}
