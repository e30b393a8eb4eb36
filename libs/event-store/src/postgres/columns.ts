import { type DescMessage, fromBinary, type Message, toBinary } from '@bufbuild/protobuf';
import type { EntitySchemaColumnOptions } from 'typeorm';

export const TENANT_COLUMN: EntitySchemaColumnOptions = { type: 'uuid', name: 'tenant_id' };

/** A protobuf message as bytes. Unlike `text` and `jsonb`, it holds NUL characters. */
export function messageColumn(schema: DescMessage, name: string): EntitySchemaColumnOptions {
  return {
    type: 'bytea',
    name,
    transformer: {
      to: (message: Message | null | undefined) =>
        message && Buffer.from(toBinary(schema, message)),
      from: (stored: Buffer | null) => stored && fromBinary(schema, stored),
    },
  };
}
