import { randomUUID } from 'node:crypto';

import {
  agent,
  type AgentApp,
  type AgentContext,
  PROTOCOL_VERSION,
  RequestError,
  type ResumeSessionRequest,
} from '@agentclientprotocol/sdk';

import { ShellConversation } from './conversation.js';
import { Memory } from './memory.js';
import { Reply } from './reply.js';
import { Toolbox } from './toolbox.js';

/** An ACP agent with no model: it runs each message as a script. */
export function createShellAgent(memoryFolder: string): AgentApp {
  const conversations = new Map<string, ShellConversation>();

  function open({ sessionId, cwd, mcpServers = [] }: ResumeSessionRequest): void {
    const memory = new Memory(memoryFolder, sessionId);
    conversations.set(sessionId, new ShellConversation(cwd, memory, new Toolbox(mcpServers)));
  }

  function reopen(request: ResumeSessionRequest): Memory {
    const memory = new Memory(memoryFolder, request.sessionId);
    if (!memory.exists) throw RequestError.sessionNotFound(request.sessionId);
    open(request);
    return memory;
  }

  return agent({ name: 'shell' })
    .onRequest('initialize', () => ({
      protocolVersion: PROTOCOL_VERSION,
      agentCapabilities: { loadSession: true, sessionCapabilities: { resume: {} } },
    }))
    .onRequest('session/new', ({ params }) => {
      const sessionId = randomUUID();
      open({ ...params, sessionId });
      return { sessionId };
    })
    .onRequest('session/resume', ({ params }) => {
      reopen(params);
      return {};
    })
    .onRequest('session/load', async ({ params, client }) => {
      for (const text of reopen(params).read().flat()) {
        await say(client, params.sessionId, 'user_message_chunk', text);
      }
      return {};
    })
    .onRequest('session/prompt', async ({ params, client, signal }) => {
      const { sessionId } = params;
      const conversation = conversations.get(sessionId);
      if (!conversation) throw RequestError.sessionNotFound(sessionId);
      const reply = new Reply((text) => say(client, sessionId, 'agent_message_chunk', text));
      return { stopReason: await conversation.answer(params, reply, signal) };
    })
    .onNotification('session/cancel', ({ params }) =>
      conversations.get(params.sessionId)?.cancel(),
    );
}

function say(
  client: AgentContext,
  sessionId: string,
  sessionUpdate: 'user_message_chunk' | 'agent_message_chunk',
  text: string,
): Promise<void> {
  const update = { sessionUpdate, content: { type: 'text', text } } as const;
  return client.notify('session/update', { sessionId, update });
}
