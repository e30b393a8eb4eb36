import { create } from '@bufbuild/protobuf';
import {
  type ListedVariable,
  ListedVariableSchema,
  Refusal,
  type Variable,
} from '@sessionboxer/contracts';
import { isMaskable, MIN_SECRET_LENGTH } from '@sessionboxer/service-kit';
import { secretsIn } from '../secrets/secret-values.js';
import type { Stored } from '../vault.js';

/** Well below what Linux lets a program start with. */
const MAX_TOTAL_BYTES = 256 * 1024;
const RESERVED = /^(HOME|(https?|no)_proxy|(HTTPS?|NO)_PROXY)$/;

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w{0,199}$/.test(name) && name !== '__proto__';
}

export function checkVariable(variable: Variable, stored: readonly Stored<Variable>[]): void {
  const { name, value, secret } = variable;
  if (!isVariableName(name)) {
    throw Refusal.invalidField(
      'name',
      'use up to 200 letters, digits and "_", and no digit first.',
    );
  }
  if (RESERVED.test(name)) {
    throw Refusal.invalidField('name', `the box sets ${name} itself. Choose another name.`);
  }
  if (value.includes('\0')) throw Refusal.invalidField('value', 'it cannot hold a NUL character.');
  if (secret && !isMaskable(value.trim())) {
    throw Refusal.invalidField(
      'value',
      `a secret needs ${MIN_SECRET_LENGTH} characters to be masked. Give a longer one, or leave "secret" out.`,
    );
  }
  const others = stored.flatMap((other) => (other.key === name ? [] : (other.value ?? [])));
  const all = [variable, ...others].map((each) => `${each.name}=${each.value}`).join();
  if (Buffer.byteLength(all) > MAX_TOTAL_BYTES) {
    throw Refusal.invalidField(
      'value',
      `all variables together may have ${MAX_TOTAL_BYTES} bytes. Shorten or remove one.`,
    );
  }
}

export function listedVariable({ key, value: variable }: Stored<Variable>): ListedVariable {
  return create(ListedVariableSchema, {
    name: key,
    value: variable?.secret === false ? variable.value : undefined,
    masked: variable !== undefined && secretsIn(variable).length > 0,
  });
}
