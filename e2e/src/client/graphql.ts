import {
  buildClientSchema,
  getIntrospectionQuery,
  getNamedType,
  type GraphQLField,
  isLeafType,
  type IntrospectionQuery,
} from 'graphql';
import { z } from 'zod';
import type { Api } from './api.js';

const result = z.object({
  data: z.record(z.string(), z.unknown()).nullish(),
  errors: z
    .array(
      z.object({
        message: z.string(),
        path: z.array(z.unknown()).optional(),
        extensions: z.looseObject({ status: z.number().optional() }).optional(),
      }),
    )
    .optional(),
});

export type Result = z.output<typeof result>;

export interface RootField {
  readonly kind: 'query' | 'mutation';
  readonly field: GraphQLField<unknown, unknown>;
}

export async function graphql(api: Api, query: string, variables?: object): Promise<Result> {
  return result.parse(await api.call('POST', '/graphql', { query, variables }));
}

/** Every query and mutation that the server says it has. */
export async function rootFieldsOf(api: Api): Promise<Map<string, RootField>> {
  const { data } = await graphql(api, getIntrospectionQuery());
  const schema = buildClientSchema(z.custom<IntrospectionQuery>().parse(data));
  const of = (
    kind: RootField['kind'],
    fields: Record<string, RootField['field']> = {},
  ): [string, RootField][] =>
    Object.entries(fields).map(([name, field]) => [name, { kind, field }]);
  return new Map([
    ...of('query', schema.getQueryType()?.getFields()),
    ...of('mutation', schema.getMutationType()?.getFields()),
  ]);
}

/** Calls a field with those of the values that it takes. Gives the status of its refusal, if any. */
export async function refusalOf(
  api: Api,
  { kind, field }: RootField,
  values: Record<string, unknown>,
): Promise<number | undefined> {
  const args = field.args.filter(({ name }) => values[name] !== undefined);
  const listed = (items: string[]): string => (items.length > 0 ? `(${items.join()})` : '');
  const head = listed(args.map(({ name, type }) => `$${name}: ${String(type)}`));
  const call = field.name + listed(args.map(({ name }) => `${name}: $${name}`));
  const selection = isLeafType(getNamedType(field.type)) ? '' : '{ __typename }';
  const [error] =
    (await graphql(api, `${kind} ${head} { ${call} ${selection} }`, values)).errors ?? [];
  if (error && error.extensions?.status === undefined)
    throw new Error(`${field.name}: ${error.message}`);
  return error?.extensions?.status;
}
