import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type ReadUsageRequest,
  type UsageReport,
  UsageReportSchema,
  UsageService,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { z } from 'zod';

const amount = z.coerce.number();
const line = z.object({
  day: z
    .string()
    .nullable()
    .transform((it) => it ?? undefined),
  sessionId: z
    .string()
    .nullable()
    .transform((it) => it ?? undefined),
  boxSeconds: amount,
  diskBytes: amount,
  turns: amount,
  inputTokens: amount,
  outputTokens: amount,
  cachedTokens: amount,
  costUsd: amount,
});

/** A run is cut at each midnight. A session's disk is its peak, and only sessions are added up. */
const REPORT = `
  WITH days AS (
    SELECT day::date, day AT TIME ZONE 'UTC' AS begins, (day + interval '1 day') AT TIME ZONE 'UTC' AS ends
    FROM generate_series($2::timestamp, $3::timestamp, interval '1 day') AS day
  ), ran AS (
    SELECT session_id, day,
           sum(extract(epoch FROM least(coalesce(ended_at, now()), ends) - greatest(started_at, begins))) AS seconds
    FROM box_runs JOIN days ON started_at < ends AND coalesce(ended_at, now()) > begins
    WHERE tenant_id = $1 GROUP BY session_id, day
  ), used AS (
    SELECT * FROM usage_days WHERE tenant_id = $1 AND day BETWEEN $2::timestamp AND $3::timestamp
  ), of_sessions AS (
    SELECT CASE WHEN $4 THEN day END AS period, session_id, sum(seconds) AS seconds,
           max(disk_bytes) AS disk, sum(turns) AS turns, sum(input_tokens) AS input,
           sum(output_tokens) AS output, sum(cached_tokens) AS cached, sum(cost_usd) AS cost
    FROM ran FULL JOIN used USING (session_id, day) GROUP BY 1, 2
  )
  SELECT to_char(period, 'YYYY-MM-DD') AS day, CASE WHEN $5 THEN session_id END AS "sessionId",
         round(sum(seconds), 3) AS "boxSeconds", sum(disk) AS "diskBytes", sum(turns) AS turns,
         sum(input) AS "inputTokens", sum(output) AS "outputTokens", sum(cached) AS "cachedTokens",
         round(sum(cost)::numeric, 9) AS "costUsd"
  FROM of_sessions WHERE $6::uuid IS NULL OR session_id = $6
  GROUP BY 1, 2 ORDER BY 1, 2 OFFSET $7 LIMIT $8`;

@Controller()
export class UsageController implements ServiceImpl<typeof UsageService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
  ) {
    rpc.serve(UsageService, this);
  }

  async readUsage(request: ReadUsageRequest, context: HandlerContext): Promise<UsageReport> {
    const { firstDay, lastDay, byDay, bySession, sessionId, after, limit } = request;
    const lines = await this.store.transact(callerOf(context), ({ sql, tenantId }) =>
      sql.rows(line, REPORT, [
        tenantId,
        firstDay,
        lastDay,
        byDay,
        bySession,
        sessionId,
        after,
        limit + 1,
      ]),
    );
    return create(UsageReportSchema, { lines: lines.slice(0, limit), more: lines.length > limit });
  }
}
