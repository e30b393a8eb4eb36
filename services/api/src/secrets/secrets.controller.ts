import { Controller, Delete, Get, Post } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { Authenticated } from '../auth/authentication.js';
import { NoBody } from '../input/no-body.js';
import { Operation } from '../openapi/operation.js';

const RESEAL_WAIT_MS = 600_000;

const sealedCountsView = z
  .object({
    current: z.uint32().describe('Sealed with the master key.'),
    earlier: z.uint32().describe('Sealed with an earlier key. At 0, those keys can go.'),
    unreadable: z.uint32().describe('Sealed with a key that is not in the settings.'),
  })
  .meta({ id: 'SealedCounts' });

type SealedCountsView = z.output<typeof sealedCountsView>;

@Controller('v1')
export class SecretsController {
  constructor(private readonly services: Services) {}

  @Delete('retired-secrets')
  @NoBody()
  @Operation('Erase the secrets that were replaced or removed, and mask them no longer', 204)
  async forgetRetiredSecrets(@Authenticated() caller: Caller): Promise<void> {
    await this.services.secrets.forgetRetiredSecrets({}, onBehalfOf(caller));
  }

  @Get('admin/master-key')
  @Operation('Count the stored secrets by the key that has sealed them', 200, sealedCountsView)
  async countSealed(@Authenticated() caller: Caller): Promise<SealedCountsView> {
    return sealedCountsView.parse(
      await this.services.masterKey.countSealed({}, onBehalfOf(caller)),
    );
  }

  @Post('admin/master-key/reseal')
  @NoBody()
  @Operation('Seal anew all that an earlier key has sealed', 200, sealedCountsView)
  async reseal(@Authenticated() caller: Caller): Promise<SealedCountsView> {
    const options = onBehalfOf(caller, { waitMs: RESEAL_WAIT_MS });
    return sealedCountsView.parse(await this.services.masterKey.reseal({}, options));
  }
}
