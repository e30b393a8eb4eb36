import type { IncomingMessage, ServerResponse } from 'node:http';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { LoopbackServer } from './loopback-server.js';

/** A tenant's MCP server on Streamable HTTP. Its one tool says how the call was authorized. */
export class HttpMcpServer extends LoopbackServer {
  readonly authorizations = new Set<string | undefined>();

  protected async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { authorization } = request.headers;
    this.authorizations.add(authorization);
    const server = new McpServer({ name: 'remote', version: '1' });
    server.registerTool('greet', { description: 'Greets.' }, () => ({
      content: [{ type: 'text', text: `remote heard ${authorization ?? 'nothing'}` }],
    }));
    response.once('close', () => void server.close());
    const transport = new StreamableHTTPServerTransport({ enableJsonResponse: true });
    await server.connect(transport);
    await transport.handleRequest(request, response);
  }
}
