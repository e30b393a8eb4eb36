import type { ArgumentMetadata, PipeTransform } from '@nestjs/common';
import { z } from 'zod';
import { checked } from './invalid-input.js';

/**
 * Parses each argument with the schema that also describes it in the OpenAPI document. Nest's own
 * pipe would silently drop a key named `prototype` or `constructor`, and cannot name a parameter.
 */
export class InputPipe implements PipeTransform {
  transform(value: unknown, { schema, data, type }: ArgumentMetadata): unknown {
    if (schema === undefined) return value;
    if (!(schema instanceof z.ZodType)) throw new Error('The API takes only zod schemas.');
    return checked(schema, value, data ?? type);
  }
}
