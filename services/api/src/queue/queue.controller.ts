import { Body, Controller, Delete, Get, Patch, Post } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { IdOf } from '../input/ids.js';
import { NoBody } from '../input/no-body.js';
import { Operation } from '../openapi/operation.js';
import { type QueuedChange, queuedChange } from './queue.inputs.js';
import { presentQueue, type QueueView, queueView } from './queue.view.js';

@Controller('v1/sessions/:id/queue')
export class QueueController {
  constructor(private readonly services: Services) {}

  @Get()
  @Operation('Get the messages that wait', 200, queueView)
  async getQueue(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
  ): Promise<QueueView> {
    return presentQueue(await this.services.queues.getQueue({ sessionId }, onBehalfOf(caller)));
  }

  @Patch(':messageId')
  @Operation('Edit or move a queued message', 200, queueView)
  async changeQueued(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @IdOf('message', 'messageId') messageId: string,
    @Body({ schema: queuedChange }) change: QueuedChange,
  ): Promise<QueueView> {
    const request = { ...change, sessionId, messageId };
    return presentQueue(await this.services.queues.changeQueued(request, onBehalfOf(caller)));
  }

  @Delete(':messageId')
  @NoBody()
  @Operation('Drop a queued message', 200, queueView)
  async dropQueued(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @IdOf('message', 'messageId') messageId: string,
  ): Promise<QueueView> {
    const request = { sessionId, messageId };
    return presentQueue(await this.services.queues.dropQueued(request, onBehalfOf(caller)));
  }

  @Post('pause')
  @NoBody()
  @Operation('Pause the queue', 200, queueView)
  async pauseQueue(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
  ): Promise<QueueView> {
    return presentQueue(await this.services.queues.pauseQueue({ sessionId }, onBehalfOf(caller)));
  }

  @Post('resume')
  @NoBody()
  @Operation('Let the queue play again', 200, queueView)
  async resumeQueue(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
  ): Promise<QueueView> {
    return presentQueue(await this.services.queues.resumeQueue({ sessionId }, onBehalfOf(caller)));
  }
}
