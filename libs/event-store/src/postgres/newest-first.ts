import { Refusal } from '@sessionboxer/contracts';
import type { EntityManager, EntitySchema, FindOptionsWhere } from 'typeorm';
import { z } from 'zod';

const cursorParts = z.tuple([z.string().regex(/^\d{1,14}$/), z.guid()]);

/** One page of a read model. Rows that come or go meanwhile move no other across its edge. */
export async function newestFirst<Row extends { id: string; createdAt: Date }>(
  manager: EntityManager,
  table: EntitySchema<Row>,
  where: FindOptionsWhere<Row> | FindOptionsWhere<Row>[],
  { after, limit }: { after?: string; limit: number },
): Promise<{ rows: Row[]; next?: string }> {
  const query = manager
    .createQueryBuilder(table, 'row')
    .where(where)
    .orderBy({ 'row.createdAt': 'DESC', 'row.id': 'DESC' })
    .limit(limit + 1);
  if (after !== undefined)
    query.andWhere('(row.createdAt, row.id) < (:at, :id)', parseCursor(after));
  const found = await query.getMany();
  const rows = found.slice(0, limit);
  const last = found.length > limit ? rows.at(-1) : undefined;
  return { rows, next: last && cursorAfter(last.createdAt.getTime(), last.id) };
}

export function cursorAfter(createdAtMs: number, id: string): string {
  return `${createdAtMs}_${id}`;
}

function parseCursor(cursor: string): { at: Date; id: string } {
  const parts = cursorParts.safeParse(cursor.split('_'));
  if (!parts.success) throw Refusal.invalidField('after', 'give the "next" of the page before.');
  const [milliseconds, id] = parts.data;
  return { at: new Date(Number(milliseconds)), id };
}
