import { create } from '@bufbuild/protobuf';
import type { CallToolResult, Tool as ListedTool } from '@modelcontextprotocol/sdk/types.js';
import { ToolSchema as listedTool } from '@modelcontextprotocol/sdk/types.js';
import { Injectable } from '@nestjs/common';
import {
  AgentActedSchema,
  type Caller,
  type Envelope,
  Refusal,
  SessionDeletedSchema,
  speakerOf,
  type Tool,
  ToolSchema,
} from '@sessionboxer/contracts';
import { EventStore, Inbox } from '@sessionboxer/event-store';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { ALL_TOOLS } from '../tools/all-tools.js';
import type { ToolDefinition } from '../tools/tool.js';

const ACTIONS = 'actions';

export interface ToolOutcome {
  readonly result: CallToolResult;
  readonly events: Envelope[];
}

/** Lists and runs tools for one session, as far as `policy` lets it. */
@Injectable()
export class Toolbox {
  private readonly listed = ALL_TOOLS.map(listing);

  constructor(
    inbox: Inbox,
    private readonly store: EventStore,
    private readonly services: Services,
  ) {
    inbox.on(SessionDeletedSchema, (tx, sessionId) => tx.stream(ACTIONS, sessionId).eraseAfter(0));
  }

  async list(caller: Caller): Promise<ListedTool[]> {
    const { tools } = await this.services.policy.filterTools(
      { tools: ALL_TOOLS.map(forPolicy) },
      onBehalfOf(caller),
    );
    return this.listed.filter(({ name }) => tools.some((allowed) => allowed.name === name));
  }

  async call(caller: Caller, name: string, args: unknown): Promise<ToolOutcome> {
    try {
      return await this.run(caller, toolNamed(name), args);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      return {
        result: { isError: true, content: [{ type: 'text', text: error.message }] },
        events: [],
      };
    }
  }

  private async run(caller: Caller, tool: ToolDefinition, args: unknown): Promise<ToolOutcome> {
    await this.services.policy.authorizeTool(forPolicy(tool), onBehalfOf(caller));
    const input = tool.input.safeParse(args ?? {});
    if (!input.success) {
      const problems = z.prettifyError(input.error);
      throw new Refusal('invalid', 'invalid_request', `Correct the arguments:\n${problems}`);
    }
    const sessionId = speakerOf(caller);
    const output = await tool.run(input.data, { services: this.services, caller, sessionId });
    const marker = tool.marker?.(output);
    const events = marker
      ? await this.store.transact(caller, (tx) =>
          tx.log(ACTIONS, sessionId, [create(AgentActedSchema, { tool: tool.name, marker })]),
        )
      : [];
    return {
      result: {
        structuredContent: output,
        content: [{ type: 'text', text: JSON.stringify(output) }],
      },
      events,
    };
  }
}

function toolNamed(name: string): ToolDefinition {
  const tool = ALL_TOOLS.find((candidate) => candidate.name === name);
  if (tool) return tool;
  const message = `There is no tool ${JSON.stringify(name)}. List the tools to see what there is.`;
  throw new Refusal('not_found', 'tool_not_found', message);
}

function forPolicy(tool: ToolDefinition): Tool {
  return create(ToolSchema, {
    name: tool.name,
    leastPolicy: tool.leastPolicy,
    readOnly: !tool.marker,
  });
}

function listing(tool: ToolDefinition): ListedTool {
  // Draft 7, because the validators in MCP clients do not all know a later one.
  const target = 'draft-7';
  return listedTool.parse({
    name: tool.name,
    description: tool.description,
    inputSchema: z.toJSONSchema(tool.input, { target, io: 'input' }),
    outputSchema: z.toJSONSchema(tool.output, { target }),
    annotations: { readOnlyHint: !tool.marker, destructiveHint: false },
  });
}
