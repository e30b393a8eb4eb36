import type { McpServer } from '@agentclientprotocol/sdk';
import * as z from 'zod';

import { messageOf } from '../system/errors.js';
import { parseJson } from '../system/json.js';
import type { McpClient } from './mcp-client.js';
import type { Reply } from './reply.js';
import { fillPlaceholders, type ToolLine } from './script.js';

const jsonObject = z.record(z.string(), z.unknown());

/** Runs a conversation's tool lines, connecting to each server when it is first called. */
export class Toolbox {
  private readonly clients = new Map<string, Promise<McpClient>>();
  private lastResult: Record<string, unknown> = {};

  constructor(private readonly servers: readonly McpServer[]) {}

  /** Makes the calls in parallel, and replies with one line for each, in their order. */
  async run(calls: readonly ToolLine[], reply: Reply, cancel: AbortSignal): Promise<void> {
    const outcomes = await Promise.allSettled(calls.map((call) => this.call(call, cancel)));
    if (cancel.aborted) return;
    for (const outcome of outcomes) {
      if (outcome.status === 'fulfilled') {
        this.lastResult = jsonObject.safeParse(outcome.value).data ?? {};
        await reply.writeLine(JSON.stringify(outcome.value));
      } else {
        await reply.writeLine(`error: ${messageOf(outcome.reason).replace(/[\r\n]+/g, ' ')}`);
      }
    }
  }

  private async call({ server, tool, args }: ToolLine, cancel: AbortSignal): Promise<unknown> {
    const input = parseJson(jsonObject, fillPlaceholders(args, this.lastResult));
    if (!input) throw new Error(`The arguments of @${tool} must be a JSON object.`);
    const client = this.clients.get(server) ?? this.connect(server);
    // The SDK never takes its listener off a signal, so each call gets one of its own.
    return (await client).call(tool, input, AbortSignal.any([cancel]));
  }

  private connect(name: string): Promise<McpClient> {
    const server = this.servers.find((candidate) => candidate.name === name);
    if (!server || !('command' in server)) {
      throw new Error(`This session has no MCP server '${name}'. Check its agent tools setting.`);
    }
    const forget = (): void => void this.clients.delete(name);
    const client = import('./mcp-client.js').then(({ McpClient }) =>
      McpClient.connect(server, forget),
    );
    client.catch(forget);
    this.clients.set(name, client);
    return client;
  }
}
