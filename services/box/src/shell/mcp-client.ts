import type { McpServerStdio } from '@agentclientprotocol/sdk';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { CallToolResultSchema } from '@modelcontextprotocol/sdk/types.js';
import * as z from 'zod';

import { parseJson } from '../system/json.js';

/** A connection to one MCP server. The SDK is slow to load, so import this only when needed. */
export class McpClient {
  private constructor(private readonly client: Client) {}

  static async connect(
    { command, args, env }: McpServerStdio,
    onClose: () => void,
  ): Promise<McpClient> {
    const client = new Client({ name: 'shell', version: '1' });
    client.onclose = onClose;
    const variables = Object.fromEntries(env.map(({ name, value }) => [name, value]));
    try {
      await client.connect(new StdioClientTransport({ command, args, env: variables }));
      // As other agents do. The SDK then checks each result against its tool's output schema.
      await client.listTools();
    } catch (error) {
      await client.close();
      throw error;
    }
    return new McpClient(client);
  }

  /** The tool's result as a JSON value. Throws the text of a tool error. */
  async call(name: string, args: Record<string, unknown>, signal: AbortSignal): Promise<unknown> {
    const { content, structuredContent, isError } = CallToolResultSchema.parse(
      await this.client.callTool({ name, arguments: args }, undefined, { signal }),
    );
    const text = content
      .map((item) => (item.type === 'text' ? item.text : `[${item.type}]`))
      .join('\n');
    if (isError) throw new Error(text);
    return structuredContent ?? parseJson(z.unknown(), text) ?? text;
  }
}
