import { Refusal } from '@sessionboxer/contracts';
import type { z } from 'zod';

const MAX_ERRORS = 20;
const MAX_FIELD_LENGTH = 100;

export interface FieldError {
  readonly field: string;
  readonly message: string;
}

/** A refusal that names every field at fault. */
export class InvalidInput extends Refusal {
  constructor(readonly errors: readonly FieldError[]) {
    const message = errors.map((error) => `${error.field}: ${error.message}`).join(' ');
    super('invalid', 'invalid_request', message);
  }
}

/** `whole` names the value in an error that is about no field of it. */
export function checked<Output>(schema: z.ZodType<Output>, value: unknown, whole: string): Output {
  const result = schema.safeParse(value, { error: adviceFor });
  if (result.success) return result.data;
  const errors = result.error.issues.flatMap((issue) =>
    pathsOf(issue).map((path) => ({
      field: path.join('.').slice(0, MAX_FIELD_LENGTH) || whole,
      message: issue.message,
    })),
  );
  throw new InvalidInput(errors.slice(0, MAX_ERRORS));
}

function pathsOf(issue: z.core.$ZodIssue): PropertyKey[][] {
  if (issue.code !== 'unrecognized_keys') return [issue.path];
  return issue.keys.slice(0, MAX_ERRORS).map((key) => [...issue.path, key]);
}

/** For the issues that a schema has no words of its own for. */
function adviceFor(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'unrecognized_keys') return 'there is no such field. See /openapi.json.';
  if (issue.code === 'invalid_value') return `give one of: ${issue.values.join(', ')}.`;
  if (issue.code !== 'invalid_type') return undefined;
  return issue.expected === 'boolean' ? 'give true or false.' : `give a JSON ${issue.expected}.`;
}
