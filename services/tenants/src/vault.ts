import {
  create,
  type DescMessage,
  fromBinary,
  isMessage,
  type Message,
  type MessageShape,
  toBinary,
} from '@bufbuild/protobuf';
import { Injectable } from '@nestjs/common';
import { CredentialSchema, present, Refusal, SecretValuesSchema } from '@sessionboxer/contracts';
import { bytes, TENANT_COLUMN, type Transaction } from '@sessionboxer/event-store';
import { EntitySchema } from 'typeorm';
import { z } from 'zod';
import { Keyring, type SealedRow } from './master-key/keyring.js';
import { retiredAfter, SECRET_HOLDERS, secretsIn } from './secrets/secret-values.js';

const RETIRED = 'retired';
/** Apart, so that a member cannot push an owner's secrets off the list by retiring many. */
const RETIRED_BY_MEMBERS = 'retired-by-members';

export const sealedValues = new EntitySchema<SealedRow>({
  name: 'sealed_values',
  columns: {
    tenantId: { ...TENANT_COLUMN, primary: true },
    name: { type: 'text', primary: true },
    sealed: { type: 'bytea' },
  },
});

/** An expression that changes with any of a tenant's rows: `xmin` is the transaction that wrote one. */
export function rowsDigestOf(tenantId: string): string {
  return `(SELECT md5(coalesce(string_agg(name || ' ' || xmin, ' ' ORDER BY name), ''))
           FROM sealed_values WHERE tenant_id = ${tenantId})`;
}

export interface Stored<Value> {
  readonly key: string;
  /** Unset if no master key opens it. */
  readonly value?: Value;
}

/** A tenant's secrets. They are rows and not events, so that they can be sealed anew, and erased. */
@Injectable()
export class Vault {
  constructor(private readonly keyring: Keyring) {}

  async put<Schema extends DescMessage>(
    tx: Transaction,
    schema: Schema,
    key: string,
    value: MessageShape<Schema>,
  ): Promise<void> {
    await this.retire(tx, schema, key, value);
    await this.write(tx, schema, key, value);
  }

  async get<Schema extends DescMessage>(
    tx: Transaction,
    schema: Schema,
    key: string,
  ): Promise<MessageShape<Schema> | undefined> {
    const stored = await this.read(tx, schema, key);
    return stored && opened(stored);
  }

  /** Sorted by key. */
  async list<Schema extends DescMessage>(
    { tenantId, sql }: Transaction,
    schema: Schema,
  ): Promise<Stored<MessageShape<Schema>>[]> {
    const rows = await sql.rows(
      z.object({ name: z.string(), sealed: bytes }),
      'SELECT name, sealed FROM sealed_values WHERE tenant_id = $1 AND name ^@ $2 ORDER BY name',
      [tenantId, nameOf(schema, '')],
    );
    return rows.map((row) => this.open(schema, { ...row, tenantId }));
  }

  /** Read it before what it is to stand for, which is then no older than it says. */
  async stamp({ tenantId, sql }: Transaction): Promise<string> {
    const text = `SELECT ${rowsDigestOf('$1')} AS digest`;
    const [row] = await sql.rows(z.object({ digest: z.string() }), text, [tenantId]);
    return this.stampOf(present(row, 'digest').digest);
  }

  /** The same rows may open with one set of master keys, and not with another. */
  stampOf(rowsDigest: string): string {
    return rowsDigest + this.keyring.id;
  }

  async remove(tx: Transaction, schema: DescMessage, key: string): Promise<void> {
    await this.retire(tx, schema, key);
    await tx.manager.delete(sealedValues, { tenantId: tx.tenantId, name: nameOf(schema, key) });
  }

  /** From one statement, so that a value which is being replaced cannot be missed. */
  async secretValues({ tenantId, sql }: Transaction): Promise<string[]> {
    const values = (await sql.table(sealedValues).find({ tenantId })).flatMap((row) => {
      const schema = SECRET_HOLDERS.find((it) => row.name.startsWith(nameOf(it, '')));
      const value = schema && this.open(schema, row).value;
      return value ? secretsIn(value) : [];
    });
    return [...new Set(values)].toSorted();
  }

  async forgetRetired(tx: Transaction): Promise<void> {
    await tx.sql.lock(`vault/${tx.tenantId}`);
    for (const list of [RETIRED, RETIRED_BY_MEMBERS])
      await this.write(tx, SecretValuesSchema, list, create(SecretValuesSchema));
  }

  private async retire(
    tx: Transaction,
    schema: DescMessage,
    key: string,
    successor?: Message,
  ): Promise<void> {
    await tx.sql.lock(`vault/${tx.tenantId}`);
    const before = (await this.read(tx, schema, key))?.value;
    const isOwn = isMessage(before, CredentialSchema) && before.userId !== undefined;
    const list = isOwn ? RETIRED_BY_MEMBERS : RETIRED;
    const retired = (await this.read(tx, SecretValuesSchema, list))?.value?.values ?? [];
    const values = retiredAfter(retired, before, successor);
    if (values.length + retired.length === 0) return;
    await this.write(tx, SecretValuesSchema, list, create(SecretValuesSchema, { values }));
  }

  private async write<Schema extends DescMessage>(
    { tenantId, manager }: Transaction,
    schema: Schema,
    key: string,
    value: MessageShape<Schema>,
  ): Promise<void> {
    const row = this.keyring.seal({ tenantId, name: nameOf(schema, key) }, toBinary(schema, value));
    await manager.upsert(sealedValues, row, ['tenantId', 'name']);
  }

  private async read<Schema extends DescMessage>(
    { tenantId, sql }: Transaction,
    schema: Schema,
    key: string,
  ): Promise<Stored<MessageShape<Schema>> | undefined> {
    const [row] = await sql.table(sealedValues).find({ tenantId, name: nameOf(schema, key) });
    return row ? this.open(schema, row) : undefined;
  }

  private open<Schema extends DescMessage>(
    schema: Schema,
    row: SealedRow,
  ): Stored<MessageShape<Schema>> {
    const plain = this.keyring.open(row);
    const key = row.name.slice(nameOf(schema, '').length);
    return { key, value: plain && fromBinary(schema, plain) };
  }
}

export function opened<Value>({ key, value }: Stored<Value>): Value {
  if (value !== undefined) return value;
  throw new Refusal(
    'conflict',
    'master_key_changed',
    `What is stored for "${key}" was sealed with another master key. Set it again, or have the operator add that key to SESSIONBOXER_EARLIER_MASTER_KEYS.`,
  );
}

function nameOf(schema: DescMessage, key: string): string {
  return `${schema.name}/${key}`;
}
