import { create } from '@bufbuild/protobuf';
import { type FamilyPage, FamilyPageSchema, type ListFamilyRequest } from '@sessionboxer/contracts';
import type { Transaction } from '@sessionboxer/event-store';
import { sessionRow, type SessionViews } from '../session/session-views.js';
import { familyTree } from './family.js';
import { forkRows } from './forks.projection.js';

export async function readFamily(
  tx: Transaction,
  views: SessionViews,
  { sessionId, after, limit }: ListFamilyRequest,
): Promise<FamilyPage> {
  const { view } = await sessionRow(tx, sessionId);
  const familyId = view.profile?.forkedFrom?.familyId ?? sessionId;
  const rows = await tx.manager.find(forkRows, {
    where: { tenantId: tx.tenantId, familyId },
    order: { createdAt: 'ASC', id: 'ASC' },
  });
  const tree = familyTree(
    familyId,
    rows.map(({ id, origin, createdAt }) => ({ id, origin, isDeleted: createdAt === null })),
  );
  const page = tree.slice(after, after + limit);
  const sessions = await views.getEach(
    tx,
    page.map(({ id }) => id),
  );
  return create(FamilyPageSchema, {
    relatives: page.map(({ id, origin }) => ({
      id,
      forkedFrom: origin,
      session: sessions.get(id),
    })),
    more: tree.length > after + limit,
  });
}
