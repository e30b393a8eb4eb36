import { fromJsonString } from '@bufbuild/protobuf';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import {
  ErrorCode,
  isJSONRPCRequest,
  type JSONRPCMessage,
} from '@modelcontextprotocol/sdk/types.js';
import { McpEndpointSchema } from '@sessionboxer/contracts';
import { MCP_ENDPOINT_VARIABLE } from '@sessionboxer/link';
import * as z from 'zod';

import { messageOf } from '../system/errors.js';

const greeting = z.object({ result: z.object({ protocolVersion: z.string() }) });

const { url, headers } = fromJsonString(
  McpEndpointSchema,
  process.env[MCP_ENDPOINT_VARIABLE] ?? '',
);
const agent = new StdioServerTransport();
const server = new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers } });

async function pass(message: JSONRPCMessage): Promise<void> {
  try {
    await server.send(message);
  } catch (cause) {
    if (!isJSONRPCRequest(message)) return;
    const error = { code: ErrorCode.InternalError, message: messageOf(cause) };
    await agent.send({ jsonrpc: '2.0', id: message.id, error });
  }
}

// A server may refuse requests that overtake `notifications/initialized`.
let notified = Promise.resolve();
agent.onmessage = (message) => {
  const passed = notified.then(() => pass(message));
  if (!isJSONRPCRequest(message)) notified = passed;
};
server.onmessage = (message) => {
  // Over HTTP, each later request must name the version that was agreed.
  const version = greeting.safeParse(message).data?.result.protocolVersion;
  if (version) server.setProtocolVersion(version);
  void agent.send(message);
};
process.stdin.on('end', () => process.exit(0));

await server.start();
await agent.start();
