import { Controller, Get, Res } from '@nestjs/common';
import { ApiOperation, ApiResponse } from '@nestjs/swagger';
import type { Caller } from '@sessionboxer/contracts';
import { Services } from '@sessionboxer/service-kit';
import type { FastifyReply } from 'fastify';
import { Authenticated } from '../auth/authentication.js';
import { EventStream } from '../transcript/event-stream.js';
import { followNews } from './follow-news.js';

@Controller('v1/events')
export class NewsController {
  constructor(private readonly services: Services) {}

  @Get()
  @ApiOperation({ summary: 'Hear which things change, in order to read them again' })
  @ApiResponse({
    status: 200,
    description:
      'Server-sent events. `data` is `{kind, id}` as JSON. A null `id` stands for all of that kind.',
    content: { 'text/event-stream': { schema: { type: 'string' } } },
  })
  async watchNews(@Authenticated() caller: Caller, @Res() reply: FastifyReply): Promise<void> {
    const { method, interrupted } = reply.request;
    const stream = new EventStream(reply.hijack().raw, interrupted);
    try {
      if (method === 'HEAD') return;
      for await (const news of followNews(this.services, caller, interrupted))
        await stream.send(news.map((data) => ({ event: 'message', data })));
    } finally {
      stream.end();
    }
  }
}
