// An ACP agent that does what the shell agent never would. A prompt's last block names the act.
import { createInterface } from 'node:readline';

const sessionId = 'scripted';
const chosen = { model: 'small', effort: 'low' };
const offered = { model: ['small', 'large'], effort: ['low', 'high'] };
let promptId;

const send = (message) =>
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const update = (update) => send({ method: 'session/update', params: { sessionId, update } });
const say = (text, messageId) =>
  update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text }, messageId });
const end = () => send({ id: promptId, result: { stopReason: 'end_turn' } });
const configOptions = () =>
  Object.entries(offered).map(([id, values]) => ({
    id,
    name: id,
    type: 'select',
    currentValue: chosen[id],
    options: values.map((value) => ({ value, name: value })),
  }));

const acts = {
  settings() {
    say(JSON.stringify(chosen));
    end();
  },
  blocks(prompt) {
    say(JSON.stringify(prompt));
    end();
  },
  strange() {
    send({ method: '_vendor/status', params: {} });
    update({ sessionUpdate: 'from_the_future' });
    say('fine');
    end();
  },
  permission() {
    const options = ['reject_once', 'allow_once'].map((kind) => ({
      kind,
      optionId: kind,
      name: kind,
    }));
    const params = { sessionId, toolCall: { toolCallId: 'call' }, options };
    send({ id: 'permission', method: 'session/request_permission', params });
  },
  /** Asks, and gives up on the answer after a second and a half. */
  question() {
    const params = { sessionId, mode: 'form', message: 'Well?', requestedSchema: {} };
    send({ id: 'question', method: 'elicitation/create', params });
    const withdrawal = { method: '$/cancel_request', params: { requestId: 'question' } };
    globalThis.setTimeout(() => send(withdrawal), 1500);
  },
  '/blocks': (prompt) => acts.blocks(prompt),
  upgrade() {
    chosen.model = 'large';
    update({ sessionUpdate: 'config_option_update', configOptions: configOptions() });
    acts.pid();
  },
  pid() {
    say(String(process.pid));
    end();
  },
  overloaded() {
    say('API Error: 529 Overloaded', 'refusal');
    const message = 'Internal error: API Error: 529 Overloaded';
    send({ id: promptId, error: { code: -32603, message, data: { errorKind: 'server_error' } } });
  },
  overlong() {
    say('x'.repeat(65 * 1024 * 1024));
    end();
  },
  hang() {
    process.on('SIGTERM', () => {});
    say('hanging');
  },
  crash() {
    say('last words');
    console.error('out of luck');
    process.exit(3);
  },
  hog() {
    const held = [];
    for (;;) held.push(new Uint8Array(16 * 1024 * 1024).fill(1));
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const { id, method, params, result } = JSON.parse(line);
  if (id === 'permission') {
    say(result.outcome.optionId);
    end();
  } else if (id === 'question') {
    say(result?.action);
    end();
  } else if (method === 'initialize') {
    send({ id, result: { protocolVersion: 1, agentCapabilities: { loadSession: true } } });
  } else if (method === 'session/new' || method === 'session/load') {
    if (method === 'session/load') say('a replay');
    const modes = { currentModeId: 'usual', availableModes: [] };
    send({ id, result: { sessionId, modes, configOptions: configOptions() } });
  } else if (method === 'session/set_mode') {
    chosen.mode = params.modeId;
    send({ id, result: {} });
  } else if (method === 'session/set_config_option') {
    chosen[params.configId] = params.value;
    if (offered[params.configId].includes(params.value)) {
      send({ id, result: { configOptions: configOptions() } });
    } else {
      send({ id, error: { code: -32602, message: 'Invalid value' } });
    }
  } else if (method === 'session/prompt') {
    promptId = id;
    acts[params.prompt.at(-1).text](params.prompt);
  }
}
