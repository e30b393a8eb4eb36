import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';

import { startDesktop } from './starter.js';
import { type DesktopTool, recorder, TOOLS } from './tools.js';

function resultOf({ output }: DesktopTool, outcome: unknown): CallToolResult {
  if (outcome instanceof Buffer)
    return {
      content: [{ type: 'image', mimeType: 'image/png', data: outcome.toString('base64') }],
    };
  if (!output) return { content: [{ type: 'text', text: 'OK' }] };
  const structuredContent = output.parse(outcome);
  return { structuredContent, content: [{ type: 'text', text: JSON.stringify(outcome) }] };
}

export async function serveDesktop(): Promise<void> {
  const server = new McpServer({ name: 'desktop', version: '1' });
  // There is one pointer and one keyboard, so calls take turns.
  let last: Promise<unknown> = Promise.resolve();

  for (const [name, tool] of Object.entries(TOOLS)) {
    const { description, input: inputSchema, output: outputSchema, readOnly = false } = tool;
    const annotations = { readOnlyHint: readOnly, destructiveHint: false };
    server.registerTool(
      name,
      { description, inputSchema, outputSchema, annotations },
      (input, { signal }) => {
        const result = last.then(async () => {
          signal.throwIfAborted();
          return resultOf(tool, await tool.run(input, { screen: await startDesktop(), signal }));
        });
        last = result.catch(() => undefined);
        return result;
      },
    );
  }

  // A video that is not finished cannot be played.
  const leave = (): void =>
    void recorder
      .stop()
      .catch(() => undefined)
      .then(() => process.exit(0));
  process.stdin.once('end', leave);
  process.once('SIGTERM', leave);

  await server.connect(new StdioServerTransport());
}
