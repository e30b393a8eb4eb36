// The parts of the OpenAPI document from which the GraphQL schema is made.
import { z } from 'zod';

export interface Shape {
  $ref?: string;
  type?: string;
  description?: string;
  nullable?: boolean;
  default?: unknown;
  maximum?: number;
  enum?: unknown[];
  required?: string[];
  properties?: Record<string, Shape>;
  items?: Shape;
  allOf?: Shape[];
  anyOf?: Shape[];
  oneOf?: Shape[];
}

const shape: z.ZodType<Shape> = z.lazy(() =>
  z
    .object({
      $ref: z.string(),
      type: z.string(),
      description: z.string(),
      nullable: z.boolean(),
      default: z.unknown(),
      maximum: z.number(),
      enum: z.array(z.unknown()),
      required: z.array(z.string()),
      properties: z.record(z.string(), shape),
      items: shape,
      allOf: z.array(shape),
      anyOf: z.array(shape),
      oneOf: z.array(shape),
    })
    .partial(),
);

const body = z.object({ content: z.record(z.string(), z.object({ schema: shape })).default({}) });

const parameter = z.object({
  name: z.string(),
  in: z.enum(['path', 'query', 'header']),
  required: z.boolean().default(false),
  description: z.string().optional(),
  schema: shape.default({ type: 'string' }),
});

const operation = z.object({
  operationId: z.string(),
  summary: z.string(),
  security: z.array(z.unknown()),
  parameters: z.array(parameter).default([]),
  requestBody: body.optional(),
  responses: z.record(z.string(), body),
});

export const contract = z.object({
  paths: z.record(
    z.string(),
    z.partialRecord(z.enum(['get', 'post', 'put', 'patch', 'delete']), operation),
  ),
  components: z.object({ schemas: z.record(z.string(), shape) }),
});

export type Contract = z.output<typeof contract>;
export type Operation = z.output<typeof operation>;
