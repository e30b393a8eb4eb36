import { Body, Controller, Get, Post } from '@nestjs/common';
import { RouteConfig } from '@nestjs/platform-fastify';
import { type Caller, present } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated, VaultStamp } from '../auth/authentication.js';
import { IdOf } from '../input/ids.js';
import { Operation } from '../openapi/operation.js';
import { PreferredWait } from '../waiting/prefer.js';
import { type Patience, settle } from '../waiting/settle.js';
import { turnOf } from '../waiting/slow-work.js';
import { type NewMessage, newMessage } from './message.inputs.js';
import { type MessageView, messageView, presentMessage } from './message.view.js';

@Controller('v1/sessions/:id/messages')
export class MessagesController {
  constructor(private readonly services: Services) {}

  @Post()
  @RouteConfig({ wantsVaultStamp: true })
  @Operation('Send a message to the agent', 202, messageView)
  async sendMessage(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
    @VaultStamp() vaultStamp: string | undefined,
    @Body({ schema: newMessage }) body: NewMessage,
  ): Promise<MessageView> {
    const message = { ...body, sessionId, vaultStamp };
    const sent = await this.services.turns.sendMessage(message, onBehalfOf(caller));
    const turn = turnOf(this.services, sessionId, present(sent.prompt, 'prompt').id);
    return presentMessage(await settle(caller, patience, turn, sent));
  }

  @Get(':messageId')
  @Operation('Get a message and its reply', 200, messageView)
  async getMessage(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
    @IdOf('message', 'messageId') messageId: string,
  ): Promise<MessageView> {
    return presentMessage(
      await settle(caller, patience, turnOf(this.services, sessionId, messageId)),
    );
  }
}
