// Stands in for Devin or Cursor, as far as their makers describe them: how each is started, where
// it finds its token, and that it takes its MCP servers from a file. It answers with what it has.
import { spawn } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [name, ...args] = process.argv.slice(2);
const { env } = process;
const readJson = (path) => JSON.parse(readFileSync(`${env.HOME}/${path}`, 'utf8'));
const chosen = { mode: undefined, model: undefined };

const vendor = {
  devin: {
    variables: ['WINDSURF_API_KEY'],
    folder: '.config/devin',
    mcpFile: 'mcp_config.json',
    modes: ['normal', 'bypass'],
    models: [],
    asksFirst: () => chosen.mode !== 'bypass',
    updatesItself: () => readJson('.config/devin/config.json').auto_update !== false,
    model: () => env.DEVIN_MODEL,
  },
  cursor: {
    variables: ['CURSOR_API_KEY', 'CURSOR_AUTH_TOKEN'],
    folder: '.cursor',
    mcpFile: 'mcp.json',
    modes: ['agent', 'plan', 'ask'],
    models: ['auto', 'large'],
    asksFirst: () => !['--force', '--approve-mcps', '--trust'].every((flag) => args.includes(flag)),
    updatesItself: () => !args.includes('--disable-auto-update'),
    model: () => chosen.model,
  },
}[name];

if (args.at(-1) !== 'acp') throw new Error('Without "acp", it wants a terminal.');

const variable = vendor.variables.find((each) => env[each]);
const memories = `${env.HOME}/${vendor.folder}/sessions`;
const memoryOf = (id) => readFileSync(`${memories}/${id}`, 'utf8').split('\n').slice(0, -1);
const line = (message) => `${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`;
const send = (message) => process.stdout.write(line(message));
const tell = (sessionId, sessionUpdate, text) =>
  send({
    method: 'session/update',
    params: { sessionId, update: { sessionUpdate, content: { type: 'text', text } } },
  });
const refusal = (code, message) => Object.assign(new Error(message), { code });

function offer() {
  if (!variable) throw refusal(-32000, 'Authentication required');
  const choice = {
    id: 'model',
    name: 'Model',
    category: 'model',
    type: 'select',
    currentValue: chosen.model ?? vendor.models[0],
    options: vendor.models.map((value) => ({ value, name: value })),
  };
  return {
    modes: {
      currentModeId: vendor.modes[0],
      availableModes: vendor.modes.map((id) => ({ id, name: id })),
    },
    configOptions: vendor.models.length > 0 ? [choice] : [],
  };
}

async function toolsOf(server) {
  const child = spawn(server.command, server.args, { env: server.env });
  const clientInfo = { name, version: '1' };
  const params = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo };
  child.stdin.write(line({ id: 1, method: 'initialize', params }));
  for await (const text of createInterface({ input: child.stdout })) {
    const { id, result } = JSON.parse(text);
    if (id === 2) {
      child.stdin.end();
      return result.tools.map((tool) => tool.name);
    }
    child.stdin.write(line({ method: 'notifications/initialized' }));
    child.stdin.write(line({ id: 2, method: 'tools/list' }));
  }
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: true } }),
  'session/new': () => ({ sessionId: randomUUID(), ...offer() }),
  'session/load'({ sessionId }) {
    if (!existsSync(`${memories}/${sessionId}`)) throw refusal(-32002, 'Session not found');
    const offered = offer();
    for (const text of memoryOf(sessionId)) {
      tell(sessionId, 'user_message_chunk', text);
      tell(sessionId, 'agent_message_chunk', 'An answer, replayed.');
    }
    return offered;
  },
  'session/set_mode'({ modeId }) {
    if (!vendor.modes.includes(modeId)) throw refusal(-32602, 'No such mode');
    chosen.mode = modeId;
    return {};
  },
  'session/set_config_option'({ value }) {
    chosen.model = value;
    return offer();
  },
  async 'session/prompt'({ sessionId, prompt }) {
    mkdirSync(memories, { recursive: true });
    appendFileSync(`${memories}/${sessionId}`, `${prompt.at(-1).text}\n`);
    const servers = Object.values(readJson(`${vendor.folder}/${vendor.mcpFile}`).mcpServers);
    const report = {
      variable,
      tokenDigest: createHash('sha256').update(env[variable]).digest('hex'),
      asksFirst: vendor.asksFirst(),
      updatesItself: vendor.updatesItself(),
      model: vendor.model(),
      tools: (await Promise.all(servers.map(toolsOf))).flat(),
      memory: memoryOf(sessionId),
    };
    tell(sessionId, 'agent_message_chunk', JSON.stringify(report));
    return { stopReason: 'end_turn' };
  },
};

createInterface({ input: process.stdin }).on('line', async (text) => {
  const { id, method, params } = JSON.parse(text);
  if (id === undefined) return;
  try {
    if (!(method in methods)) throw refusal(-32601, 'Method not found');
    send({ id, result: await methods[method](params) });
  } catch ({ code, message }) {
    send({ id, error: { code: Number(code) || -32603, message } });
  }
});
