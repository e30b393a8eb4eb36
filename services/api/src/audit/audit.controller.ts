import { timestampMs } from '@bufbuild/protobuf/wkt';
import { Controller, Get, Query } from '@nestjs/common';
import { type AuditEntry, type Caller, present } from '@sessionboxer/contracts';
import { cursorAfter } from '@sessionboxer/event-store';
import { type InnerServiceName, onBehalfOf, Services } from '@sessionboxer/service-kit';
import { z } from 'zod';
import { Authenticated } from '../auth/authentication.js';
import { Operation } from '../openapi/operation.js';
import { authorView, presentAuthor } from '../shapes/author.js';
import { type Page, type PageQuery, pageQuery, pageView } from '../shapes/page.js';
import { presentTime, timeView } from '../shapes/time.js';

const KEEPERS: InnerServiceName[] = ['tenants', 'sessions', 'snapshots', 'policy', 'automations'];

const auditView = z
  .object({
    id: z.string(),
    at: timeView,
    actor: authorView.describe('Who did it, or whose request led to it.'),
    action: z.string().describe('Such as "session.created". Expect new ones.'),
    subject: z.string().describe('The id or name of what it was done to.'),
    detail: z.string().nullable(),
    why: z.string().nullable().describe('The reason of a decision.'),
  })
  .meta({ id: 'AuditEntry' });

type AuditView = z.output<typeof auditView>;

@Controller('v1/audit')
export class AuditController {
  constructor(private readonly services: Services) {}

  @Get()
  @Operation('Read who did what, newest first', 200, pageView(auditView))
  async readAudit(
    @Authenticated() caller: Caller,
    @Query({ schema: pageQuery }) query: PageQuery,
  ): Promise<Page<AuditView>> {
    const parts = await Promise.all(
      KEEPERS.map((name) => this.services.auditOf(name).readAudit(query, onBehalfOf(caller))),
    );
    const merged = parts.flatMap(({ entries }) => entries).toSorted(newerFirst);
    const entries = merged.slice(0, query.limit);
    const hasMore = merged.length > entries.length || parts.some(({ more }) => more);
    const last = hasMore ? entries.at(-1) : undefined;
    return {
      items: entries.map(presentEntry),
      next: last ? cursorAfter(msOf(last), last.id) : null,
    };
  }
}

function newerFirst(one: AuditEntry, other: AuditEntry): number {
  return msOf(other) - msOf(one) || (other.id > one.id ? 1 : -1);
}

function msOf({ at }: AuditEntry): number {
  return timestampMs(present(at, 'time'));
}

function presentEntry({ id, at, actor, action, subject, detail, why }: AuditEntry): AuditView {
  const notes = { detail: detail ?? null, why: why ?? null };
  return { id, at: presentTime(at), actor: presentAuthor(actor), action, subject, ...notes };
}
