import { present } from '@sessionboxer/contracts';
import {
  assertInputType,
  assertOutputType,
  GraphQLBoolean,
  GraphQLEnumType,
  type GraphQLFieldConfigMap,
  GraphQLFloat,
  GraphQLInputObjectType,
  type GraphQLInputType,
  GraphQLInt,
  GraphQLList,
  type GraphQLNamedType,
  GraphQLNonNull,
  GraphQLObjectType,
  type GraphQLOutputType,
  GraphQLScalarType,
  GraphQLString,
  type GraphQLType,
} from 'graphql';
import type { Context } from './context.js';
import type { Shape } from './contract.js';

type Direction = 'input' | 'output';
export type Fields = GraphQLFieldConfigMap<unknown, Context>;

const MAX_INT = 2 ** 31 - 1;
const NAME = /^[a-z_]\w*$/i;

const JsonType = new GraphQLScalarType({ name: 'JSON', description: 'Any JSON value.' });
export const LongType = new GraphQLScalarType({
  name: 'Long',
  description: "A whole number that may not fit an Int. As `after`, it also takes a page's `next`.",
});

export function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}

/** Makes GraphQL types of JSON Schemas. One without a name of its own is named after its place. */
export class Types {
  private readonly made = new Map<string, GraphQLNamedType>();

  constructor(
    private readonly components: Record<string, Shape>,
    /** Further fields for an object of the answers. */
    private readonly relationsOf: (name: string, fieldNames: string[]) => Fields,
  ) {}

  output(shape: Shape, place: string, isRequired = true): GraphQLOutputType {
    return assertOutputType(this.typeOf(shape, place, 'output', isRequired));
  }

  input(shape: Shape, place: string, isRequired: boolean): GraphQLInputType {
    return assertInputType(this.typeOf(shape, place, 'input', isRequired));
  }

  named(name: string, isRequired = true): GraphQLOutputType {
    return this.output({ $ref: name }, name, isRequired);
  }

  /** A union becomes one object with the fields of all, as the REST API's JSON has it. */
  resolve(shape: Shape): Shape & { name?: string } {
    const { $ref, allOf = [], anyOf, oneOf = anyOf, ...own } = shape;
    const [only] = allOf;
    if (only) return { ...this.resolve(only), ...own };
    if (oneOf) return { ...this.unite(oneOf), ...own };
    if ($ref === undefined) return own;
    const name = $ref.slice($ref.lastIndexOf('/') + 1);
    return { ...this.resolve(present(this.components[name], name)), name, ...own };
  }

  private typeOf(
    given: Shape,
    place: string,
    direction: Direction,
    isRequired: boolean,
  ): GraphQLType {
    const { name = place, ...shape } = this.resolve(given);
    const type = this.bareTypeOf(shape, name, direction);
    return isRequired && !shape.nullable ? new GraphQLNonNull(type) : type;
  }

  private bareTypeOf(
    shape: Shape,
    name: string,
    direction: Direction,
  ): GraphQLNamedType | GraphQLList<GraphQLType> {
    switch (shape.type) {
      case 'boolean':
        return GraphQLBoolean;
      case 'number':
        return GraphQLFloat;
      case 'integer':
        return (shape.maximum ?? Infinity) <= MAX_INT ? GraphQLInt : LongType;
      case 'string':
        return this.wordsOf(shape, name) ?? GraphQLString;
      case 'array':
        return new GraphQLList(this.typeOf(shape.items ?? {}, `${name}Item`, direction, true));
      default:
        return Object.keys(shape.properties ?? {}).length > 0
          ? this.objectOf(shape, name, direction)
          : JsonType;
    }
  }

  private wordsOf(shape: Shape, name: string): GraphQLNamedType | undefined {
    const words = shape.enum?.filter((word) => word !== null).map(String);
    if (!words?.every((word) => NAME.test(word))) return undefined;
    const values = Object.fromEntries(words.map((word) => [word, {}]));
    return this.once(name, () => new GraphQLEnumType({ name, values }));
  }

  private objectOf(shape: Shape, base: string, direction: Direction): GraphQLNamedType {
    const { properties = {}, required = [], description } = shape;
    const fieldsBy = <Type>(
      typeOf: (shape: Shape, place: string, isRequired: boolean) => Type,
    ): Record<string, { type: Type; description?: string }> =>
      Object.fromEntries(
        Object.entries(properties).map(([key, field]) => [
          key,
          {
            type: typeOf(field, base + capitalised(key), required.includes(key)),
            description: field.description,
          },
        ]),
      );
    if (direction === 'input') {
      const name = `${base}Input`;
      const fields = (): ReturnType<typeof fieldsBy<GraphQLInputType>> =>
        fieldsBy(this.input.bind(this));
      return this.once(name, () => new GraphQLInputObjectType({ name, description, fields }));
    }
    const fields = (): Fields => ({
      ...fieldsBy(this.output.bind(this)),
      ...this.relationsOf(base, Object.keys(properties)),
    });
    return this.once(base, () => new GraphQLObjectType({ name: base, description, fields }));
  }

  private unite(given: Shape[]): Shape {
    const shapes = given.map((it) => this.resolve(it));
    const [first = {}, ...others] = shapes;
    if (others.length === 0) return given[0] ?? {};
    const nullable = shapes.some((it) => it.nullable);
    const { type, description } = first;
    if (others.some((it) => it.type !== type)) return { nullable };
    if (first.name !== undefined && others.every((it) => it.name === first.name))
      return { $ref: first.name, nullable };
    if (type === 'array')
      return { type, nullable, items: { oneOf: shapes.map((it) => it.items ?? {}) } };
    if (type !== 'object') {
      const words = shapes.every((it) => it.enum) ? shapes.flatMap((it) => it.enum) : undefined;
      return { type, nullable, description, enum: words && [...new Set(words)] };
    }
    const fields = Map.groupBy(
      shapes.flatMap((it) => Object.entries(it.properties ?? {})),
      ([key]) => key,
    );
    return {
      type,
      nullable,
      properties: Object.fromEntries(
        [...fields].map(([key, all]) => [key, this.unite(all.map(([, it]) => it))]),
      ),
      required: [...fields.keys()].filter((key) =>
        shapes.every((it) => it.required?.includes(key)),
      ),
    };
  }

  private once(name: string, make: () => GraphQLNamedType): GraphQLNamedType {
    const type = this.made.get(name) ?? make();
    this.made.set(name, type);
    return type;
  }
}
