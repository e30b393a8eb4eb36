import { Controller, Get, Param } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { shortText } from '../input/fields.js';
import { IdOf } from '../input/ids.js';
import { Operation } from '../openapi/operation.js';
import { type OfferView, offerView, presentOffer } from './offer.view.js';

@Controller('v1')
export class OffersController {
  constructor(private readonly services: Services) {}

  @Get('sessions/:id/offer')
  @Operation("Get the models, options and slash commands of a session's agent", 200, offerView)
  async getSessionOffer(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
  ): Promise<OfferView> {
    const { offers } = this.services;
    return presentOffer(await offers.getSessionOffer({ sessionId }, onBehalfOf(caller)));
  }

  @Get('agents/:name/offer')
  @Operation('Get what an agent last offered, in any session', 200, offerView)
  async getAgentOffer(
    @Authenticated() caller: Caller,
    @Param('name', { schema: shortText }) agent: string,
  ): Promise<OfferView> {
    return presentOffer(await this.services.offers.getAgentOffer({ agent }, onBehalfOf(caller)));
  }
}
