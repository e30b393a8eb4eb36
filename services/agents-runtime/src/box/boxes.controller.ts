import { create, type MessageInitShape } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller, Inject } from '@nestjs/common';
import {
  ActionMarkedSchema,
  AgentActedSchema,
  type BoxLocation,
  BoxLocationSchema,
  BoxRequestedSchema,
  BoxService,
  BoxStopRequestedSchema,
  CardShownSchema,
  QuestionSettledSchema,
  Refusal,
  SessionChangedSchema,
  SessionDeletedSchema,
  type SessionRef,
  SessionStoppedSchema,
  SnapshotTotalsNotedSchema,
  TurnCancelRequestedSchema,
  TurnRequestedSchema,
} from '@sessionboxer/contracts';
import { EventStore, Inbox, inSequence, type Transaction } from '@sessionboxer/event-store';
import { callerOf, CONFIG, RpcServer } from '@sessionboxer/service-kit';
import type { RuntimeConfig } from '../config.js';
import { Containers } from '../docker/containers.js';
import { SYSBOX } from '../docker/inner-docker.js';
import { Keepers } from '../keeper/keepers.js';
import {
  handOverTurn,
  orderAnswer,
  orderCancel,
  orderRemoval,
  orderStart,
  orderStop,
  orderTurn,
} from './box-commands.js';
import { box, OUTPUT, PROFILE } from './box.js';

/** Only writes down what is wanted. The box's keeper, in whichever replica, makes it so. */
@Controller()
export class BoxesController implements ServiceImpl<typeof BoxService> {
  constructor(
    inbox: Inbox,
    rpc: RpcServer,
    keepers: Keepers,
    private readonly store: EventStore,
    @Inject(CONFIG) private readonly config: RuntimeConfig,
    private readonly containers: Containers,
  ) {
    rpc.serve(BoxService, this);
    inbox.on(BoxRequestedSchema, (tx, id, event) => tx.execute(box, id, orderStart(event)));
    inbox.on(SessionStoppedSchema, (tx, id) => tx.execute(box, id, orderStop));
    inbox.on(BoxStopRequestedSchema, (tx, id) => tx.execute(box, id, orderStop));
    inbox.on(SessionDeletedSchema, (tx, id) => tx.execute(box, id, orderRemoval));
    inbox.on(TurnRequestedSchema, (tx, id, event) => {
      // That spares the keeper a write of its own, while someone waits for the first word.
      const handOver = keepers.prepareForTurn(id, event.briefDigest) ? [handOverTurn] : [];
      return tx.execute(box, id, inSequence(box, orderTurn(event), ...handOver));
    });
    inbox.on(TurnCancelRequestedSchema, (tx, id, event) =>
      tx.execute(box, id, orderCancel(event.messageId)),
    );
    inbox.on(QuestionSettledSchema, (tx, id, { settlement }) =>
      tx.execute(box, id, orderAnswer(settlement?.answer)),
    );
    inbox.on(SessionChangedSchema, (tx, id) => tx.stream(PROFILE, id).touch());
    inbox.on(SnapshotTotalsNotedSchema, (tx, id) => tx.stream(PROFILE, id).touch());
    inbox.on(AgentActedSchema, (tx, id, { marker }) => markAction(tx, id, { marker }));
    inbox.on(CardShownSchema, (tx, id, { approval }) => markAction(tx, id, { approval }));
  }

  locateBox({ sessionId }: SessionRef, context: HandlerContext): Promise<BoxLocation> {
    return this.store.transact(callerOf(context), async (tx) => {
      const { hasContainer, generation, host, defaults, conversationId, source } = await tx.load(
        box,
        sessionId,
      );
      if (!hasContainer) throw new Refusal('not_found', 'box_not_found', 'The session has no box.');
      return create(BoxLocationSchema, {
        container: this.containers.nameOf({ sessionId, generation }),
        host,
        defaults,
        docker: source?.docker === true || this.config.SESSIONBOXER_BOX_RUNTIME === SYSBOX,
        conversationId,
        lastOutputEventId: (await tx.stream(OUTPUT, sessionId).last())?.id,
      });
    });
  }
}

/** It joins the agent's output, and so gets its place among the agent's words. */
async function markAction(
  tx: Transaction,
  sessionId: string,
  mark: MessageInitShape<typeof ActionMarkedSchema>,
): Promise<void> {
  await tx.stream(box.kind, sessionId).lock();
  if ((await tx.load(box, sessionId)).wanted === 'removed') return;
  await tx.log(OUTPUT, sessionId, [create(ActionMarkedSchema, mark)]);
}
