import { Controller, Get } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { Authenticated } from '../auth/authentication.js';
import { IdOf } from '../input/ids.js';
import { Operation } from '../openapi/operation.js';
import { presentQuotas, quotasView } from '../shapes/quotas.js';

const used = z.object({
  runningBoxes: z.number(),
  cpus: z.number(),
  memoryBytes: z.number(),
  diskBytes: z.number(),
});
const quotaUseView = z.object({ limits: quotasView, used }).meta({ id: 'QuotaUse' });

type QuotaUseView = z.output<typeof quotaUseView>;

@Controller('v1')
export class QuotasController {
  constructor(private readonly services: Services) {}

  @Get('quotas')
  @Operation("Get the tenant's quotas, and how much of them is in use", 200, quotaUseView)
  async getQuotas(@Authenticated() caller: Caller): Promise<QuotaUseView> {
    const use = await this.services.quotas.getQuotaUse({}, onBehalfOf(caller));
    return { limits: presentQuotas(use.quotas), used: used.parse(use) };
  }

  @Get('admin/tenants/:id/quotas')
  @Operation("Get a tenant's quotas, and how much of them is in use", 200, quotaUseView)
  async getTenantQuotas(
    @Authenticated() caller: Caller,
    @IdOf('tenant') tenantId: string,
  ): Promise<QuotaUseView> {
    await this.services.tenants.getTenant({ id: tenantId }, onBehalfOf(caller));
    return this.getQuotas({ ...caller, tenantId });
  }
}
