import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  keyOf,
  streamName,
  type Touches,
  TouchesSchema,
  TouchService,
  type WatchTouchesRequest,
} from '@sessionboxer/contracts';
import { EventStore, Wakeup } from '@sessionboxer/event-store';
import { callerOf } from './rpc/call.js';
import { RpcServer } from './rpc/rpc-server.js';

const ROUND_MS = 60_000;
/** A reader that is further behind starts over. */
const MAX_UNREAD_KEYS = 1_000;

@Controller()
export class TouchesController implements ServiceImpl<typeof TouchService> {
  constructor(
    private readonly rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(TouchService, this);
  }

  async *watchTouches(
    { kind }: WatchTouchesRequest,
    context: HandlerContext,
  ): AsyncGenerator<Touches> {
    const { tenantId } = callerOf(context);
    const [unread, wakeup, missed] = [new Set<string>(), new Wakeup(), new AbortController()];
    const ended = AbortSignal.any([this.rpc.patience(context), missed.signal]);
    const listening = this.store.notifications.on(tenantId, (name) => {
      if (name === undefined || unread.size === MAX_UNREAD_KEYS) missed.abort();
      else if (name.startsWith(streamName(kind, ''))) {
        unread.add(keyOf(name));
        wakeup.ring();
      }
    });
    // Not `using`: a generator whose reader has gone may never be resumed.
    ended.addEventListener('abort', listening[Symbol.dispose]);
    if (ended.aborted) listening[Symbol.dispose]();
    while (!ended.aborted) {
      const keys = [...unread];
      unread.clear();
      yield create(TouchesSchema, { keys });
      await wakeup.wait(ROUND_MS, ended);
    }
  }
}
