import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type Caller,
  ChangeKind,
  type ChangePage,
  ChangePageSchema,
  DiffService,
  type GetPatchRequest,
  type ListChangesRequest,
  type Patch,
  PathChangeSchema,
  present,
  Refusal,
  type SnapshotPair,
} from '@sessionboxer/contracts';
import { NOT_FOUND, statusOf } from '@sessionboxer/docker';
import { EventStore, type Transaction } from '@sessionboxer/event-store';
import { FastPathUnavailable, ImagesChanged } from '@sessionboxer/layers';
import { callerOf, RpcServer } from '@sessionboxer/service-kit';
import { noSuchSnapshot } from '../shelf/deleting.js';
import { type Shelf, shelf, type Shelved, shelved } from '../shelf/shelf.js';
import { snapshotRows } from '../shelf/snapshots.projection.js';
import { Images } from '../workers/images.js';
import { patchBetween, textOf } from './patch.js';
import { WorkspaceFilter } from './workspace-filter.js';

const KINDS = { added: ChangeKind.ADDED, changed: ChangeKind.CHANGED, removed: ChangeKind.REMOVED };

@Controller()
export class DiffController implements ServiceImpl<typeof DiffService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly images: Images,
  ) {
    rpc.serve(DiffService, this);
  }

  async listChanges(request: ListChangesRequest, context: HandlerContext): Promise<ChangePage> {
    const pair = await this.imagesOf(callerOf(context), request.snapshots);
    return this.pageOf(pair, request, context.signal).catch(explain);
  }

  async getPatch({ snapshots, path }: GetPatchRequest, context: HandlerContext): Promise<Patch> {
    const { from, to } = await this.imagesOf(callerOf(context), snapshots);
    await using before = this.images.filesOf(from);
    await using after = this.images.filesOf(to);
    const [old, now] = [
      await before.read(path).catch(explain),
      await after.read(path).catch(explain),
    ];
    return patchBetween(path, old, now);
  }

  /** A position counts the changes that are not shown too, so that a later page need not judge them. */
  private async pageOf(
    { from, to }: { from: string; to: string },
    { workspaceOnly, after, limit }: ListChangesRequest,
    signal: AbortSignal,
  ): Promise<ChangePage> {
    await using files = this.images.filesOf(to);
    const filter = new WorkspaceFilter(async (directory) =>
      textOf(await files.read(`${directory}/.gitignore`)),
    );

    const page = create(ChangePageSchema);
    let position = -1;
    for await (const { path, kind, isDirectory } of this.images.changes(from, to)) {
      signal.throwIfAborted();
      if (++position < after || page.next !== undefined) continue;
      if (workspaceOnly && !(await filter.shows(path, isDirectory))) continue;
      // The comparison is read to its end, where it turns out whether a merge has disturbed it.
      if (page.changes.length === limit) page.next = position;
      else page.changes.push(create(PathChangeSchema, { path, kind: KINDS[kind] }));
    }
    return page;
  }

  private imagesOf(
    caller: Caller,
    pair: SnapshotPair | undefined,
  ): Promise<{ from: string; to: string }> {
    const { fromId, toId } = present(pair, 'pair of snapshots');
    return this.store.transact(caller, async (tx) => {
      const [to, { snapshots }] = await readySnapshot(tx, toId);
      const from =
        fromId === undefined
          ? snapshots.findLast(({ state, ordinal }) => state === 'ready' && ordinal < to.ordinal)
          : (await readySnapshot(tx, fromId))[0];
      return {
        from: present(from?.image?.reference ?? to.boxImage, 'earlier image'),
        to: present(to.image, 'image').reference,
      };
    });
  }
}

async function readySnapshot(tx: Transaction, id: string): Promise<[Shelved, Shelf]> {
  const row = await tx.manager.findOneBy(snapshotRows, { tenantId: tx.tenantId, id, listed: true });
  if (!row) throw noSuchSnapshot();
  const state = await tx.load(shelf, row.sessionId);
  const snapshot = shelved(state, id);
  if (snapshot?.state === 'ready') return [snapshot, state];
  const message = `Snapshot ${row.ordinal} is not ready. Choose one that is.`;
  throw new Refusal('conflict', 'snapshot_not_ready', message);
}

function explain(error: unknown): never {
  if (error instanceof ImagesChanged)
    throw new Refusal('unavailable', 'layers_merged', error.message);
  if (error instanceof FastPathUnavailable) {
    const message = `Snapshots cannot be compared on this host. ${error.message} Ask for one file's patch instead.`;
    throw new Refusal('conflict', 'diff_unavailable', message);
  }
  if (statusOf(error) !== NOT_FOUND) throw error;
  const message = 'The image to compare with has been deleted. Name a snapshot with "from".';
  throw new Refusal('conflict', 'image_gone', message, 'from');
}
