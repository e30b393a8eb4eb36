// A tenant's MCP server on stdio. Its one tool says what key the server was started with.
import { createInterface } from 'node:readline';

const methods = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'local', version: '1' },
  }),
  'tools/list': () => ({
    tools: [{ name: 'greet', description: 'Greets.', inputSchema: { type: 'object' } }],
  }),
  'tools/call': () => ({ content: [{ type: 'text', text: `local has ${process.env.LOCAL_KEY}` }] }),
};

createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const answer =
    method in methods
      ? { result: methods[method](params) }
      : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...answer })}\n`);
});
