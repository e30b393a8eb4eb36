import { AgentTools } from '@sessionboxer/contracts';
import { z } from 'zod';
import { listing } from '../exchange/listing.js';
import { wordOf } from '../shapes/fields.js';
import { ALL_TOOLS } from '../tools/all-tools.js';
import type { ToolDefinition } from '../tools/tool.js';

export const REFERENCE_FILE = new URL('../../../../docs/mcp-tools.md', import.meta.url);

const OPENING = `# MCP tools

The tools of the \`sessionboxer\` server, as an agent sees them. [Agents that act](agent-tools.md) has
the rules. \`npm run docs\` writes this page from the tools' definitions. \`?\` marks what may be missing.`;

const jsonSchema = z.object({
  type: z.union([z.string(), z.array(z.string())]).optional(),
  description: z.string().optional(),
  const: z.unknown().optional(),
  default: z.unknown().optional(),
  enum: z.array(z.string()).optional(),
  required: z.array(z.string()).optional(),
  maxLength: z.number().optional(),
  maxItems: z.number().optional(),
  minimum: z.number().optional(),
  maximum: z.number().optional(),
  get properties() {
    return z.record(z.string(), jsonSchema).optional();
  },
  get items() {
    return jsonSchema.optional();
  },
  get anyOf() {
    return z.array(jsonSchema).optional();
  },
  get oneOf() {
    return z.array(jsonSchema).optional();
  },
});

type JsonSchema = z.output<typeof jsonSchema>;

export function reference(): string {
  return `${[OPENING, ...ALL_TOOLS.map(sectionOn)].join('\n\n')}\n`;
}

function sectionOn(tool: ToolDefinition): string {
  const { inputSchema, outputSchema } = listing(tool);
  const traits = [
    `Needs the policy \`${wordOf(AgentTools[tool.leastPolicy])}\`.`,
    tool.marker ? 'Marked in the chat.' : 'Only reads.',
    ...(tool.crossSession ? ['Also at `/mcp`.'] : []),
  ];
  const parameters = fieldsOf(jsonSchema.parse(inputSchema)).map(
    ([name, field]) => `| \`${name}\` | \`${typeOf(field)}\` | ${notesOn(field)} |`,
  );
  return [
    `## ${tool.name}`,
    tool.description,
    traits.join(' '),
    ...(parameters.length > 0
      ? [['| Parameter | Type | Notes |', '| --- | --- | --- |', ...parameters].join('\n')]
      : []),
    `Returns \`${typeOf(jsonSchema.parse(outputSchema))}\`.`,
  ].join('\n\n');
}

function fieldsOf({ properties = {}, required = [] }: JsonSchema): [string, JsonSchema][] {
  return Object.entries(properties).map(([name, field]) => [
    required.includes(name) ? name : `${name}?`,
    field,
  ]);
}

function typeOf(schema: JsonSchema): string {
  const choices = schema.anyOf ?? schema.oneOf;
  if (choices) return choices.map(typeOf).join(' or ');
  if (schema.const !== undefined) return JSON.stringify(schema.const);
  if (schema.enum) return schema.enum.map((word) => JSON.stringify(word)).join(' or ');
  if (schema.items) return `[${typeOf(schema.items)}]`;
  if (!schema.properties) return [schema.type ?? 'any'].flat().join(' or ');
  return `{${fieldsOf(schema)
    .map(([name, field]) => `${name}: ${typeOf(field)}`)
    .join(', ')}}`;
}

function notesOn({
  description,
  maxLength,
  maxItems,
  minimum,
  maximum,
  default: usual,
}: JsonSchema): string {
  return [
    description,
    maxLength && `Up to ${maxLength} characters.`,
    maxItems && `Up to ${maxItems}.`,
    minimum && maximum && `From ${minimum} to ${maximum}.`,
    usual !== undefined && `Default: \`${JSON.stringify(usual)}\`.`,
  ]
    .filter(Boolean)
    .join(' ');
}
