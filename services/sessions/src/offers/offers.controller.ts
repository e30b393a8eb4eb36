import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type GetAgentOfferRequest,
  type Offer,
  OfferService,
  Refusal,
  type SessionRef,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, onBehalfOf, RpcServer, Services } from '@sessionboxer/service-kit';
import { sessionRow } from '../session/session-views.js';
import { AGENT_OFFER, offerOf, SESSION_OFFER } from './offer-store.js';

@Controller()
export class OffersController implements ServiceImpl<typeof OfferService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly services: Services,
  ) {
    rpc.serve(OfferService, this);
  }

  getSessionOffer({ sessionId }: SessionRef, context: HandlerContext): Promise<Offer> {
    return this.store.transact(callerOf(context), async (tx) => {
      await sessionRow(tx, sessionId);
      return offerOf(tx, SESSION_OFFER, sessionId);
    });
  }

  async getAgentOffer({ agent }: GetAgentOfferRequest, context: HandlerContext): Promise<Offer> {
    const caller = callerOf(context);
    const { agents } = await this.services.agents.listAgents({}, onBehalfOf(caller));
    if (!agents.some(({ name }) => name === agent)) {
      const message = 'There is no such agent. List the agents with GET /v1/agents.';
      throw new Refusal('not_found', 'agent_not_found', message);
    }
    return this.store.transact(caller, (tx) => offerOf(tx, AGENT_OFFER, agent));
  }
}
