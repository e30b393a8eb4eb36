import { Controller, Get, Query } from '@nestjs/common';
import { type Caller, Refusal } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { Authenticated } from '../auth/authentication.js';
import { inDigits, uint32 } from '../input/fields.js';
import { IdOf, sessionFilter } from '../input/ids.js';
import { Operation } from '../openapi/operation.js';
import { DEFAULT_PAGE_SIZE, type Page, pageSize, pageView } from '../shapes/page.js';

const DAY_MS = 86_400_000;
const USUAL_DAYS = 30;
const MAX_DAYS = 366;

const day = z.iso
  .date({ error: 'give a day since 2000, such as 2030-01-31.' })
  .refine((text) => text >= '2000', { error: 'give a day since 2000.' });

const usageQuery = z.object({
  from: day.optional().describe(`In UTC. Default: so that it is ${USUAL_DAYS} days.`),
  to: day.optional().describe('The last day. Default: today.'),
  by: z
    .enum(['tenant', 'day', 'session', 'session_day'])
    .default('day')
    .describe('What a line is for.'),
  sessionId: sessionFilter,
  after: inDigits(uint32).default(0),
  limit: pageSize.default(DEFAULT_PAGE_SIZE),
});

const amounts = z.object({
  boxSeconds: z.number(),
  diskBytes: z.number().describe("The sum of each session's peak, on the days when it was in use."),
  turns: z.number(),
  inputTokens: z.number(),
  outputTokens: z.number(),
  cachedTokens: z.number().describe("Read from or written to the provider's cache."),
  costUsd: z.number().describe('As far as the agents report it.'),
});
const usageView = amounts
  .extend({ day: z.string().nullable(), sessionId: z.string().nullable() })
  .meta({ id: 'UsageLine' });

type UsageQuery = z.output<typeof usageQuery>;
type UsageView = z.output<typeof usageView>;

@Controller('v1')
export class UsageController {
  constructor(private readonly services: Services) {}

  @Get('usage')
  @Operation('Report what the sessions have used, deleted ones too', 200, pageView(usageView))
  async readUsage(
    @Authenticated() caller: Caller,
    @Query({ schema: usageQuery }) { from, to, by, ...query }: UsageQuery,
  ): Promise<Page<UsageView>> {
    const lastDay = to ?? dayOf(Date.now());
    const firstDay = from ?? dayOf(Date.parse(lastDay) - (USUAL_DAYS - 1) * DAY_MS);
    const days = (Date.parse(lastDay) - Date.parse(firstDay)) / DAY_MS + 1;
    if (days < 1 || days > MAX_DAYS)
      throw Refusal.invalidField('from', `give a span of 1 to ${MAX_DAYS} days.`);
    const { lines, more } = await this.services.usage.readUsage(
      {
        ...query,
        firstDay,
        lastDay,
        byDay: by.endsWith('day'),
        bySession: by.startsWith('session'),
      },
      onBehalfOf(caller),
    );
    const items = lines.map((it) => ({
      day: it.day ?? null,
      sessionId: it.sessionId ?? null,
      ...amounts.parse(it),
    }));
    return { items, next: more ? String(query.after + items.length) : null };
  }

  @Get('admin/tenants/:id/usage')
  @Operation("Report what a tenant's sessions have used", 200, pageView(usageView))
  async readTenantUsage(
    @Authenticated() caller: Caller,
    @IdOf('tenant') tenantId: string,
    @Query({ schema: usageQuery }) query: UsageQuery,
  ): Promise<Page<UsageView>> {
    await this.services.tenants.getTenant({ id: tenantId }, onBehalfOf(caller));
    return this.readUsage({ ...caller, tenantId }, query);
  }
}

function dayOf(ms: number): string {
  return new Date(ms).toISOString().slice(0, 10);
}
