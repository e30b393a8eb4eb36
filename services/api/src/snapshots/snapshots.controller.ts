import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { type Caller, SnapshotReason } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { IdOf } from '../input/ids.js';
import { NoBody } from '../input/no-body.js';
import { Operation } from '../openapi/operation.js';
import { numberedPage, type Page, pageView } from '../shapes/page.js';
import { PreferredWait } from '../waiting/prefer.js';
import { type Patience, settle } from '../waiting/settle.js';
import { takingOf } from '../waiting/slow-work.js';
import {
  type SnapshotChange,
  snapshotChange,
  type SnapshotsQuery,
  snapshotsQuery,
} from './snapshot.inputs.js';
import {
  type DeletionView,
  deletionView,
  presentDeletion,
  presentSnapshot,
  type SnapshotView,
  snapshotView,
} from './snapshot.view.js';

@Controller('v1')
export class SnapshotsController {
  constructor(private readonly services: Services) {}

  @Post('sessions/:id/snapshots')
  @NoBody()
  @Operation('Take a snapshot', 202, snapshotView)
  async takeSnapshot(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
  ): Promise<SnapshotView> {
    const request = { sessionId, reason: SnapshotReason.MANUAL };
    const pending = await this.services.snapshots.takeSnapshot(request, onBehalfOf(caller));
    return presentSnapshot(
      await settle(caller, patience, takingOf(this.services, pending.id), pending),
    );
  }

  @Get('sessions/:id/snapshots')
  @Operation("List a session's snapshots, oldest first", 200, pageView(snapshotView))
  async listSnapshots(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @Query({ schema: snapshotsQuery }) query: SnapshotsQuery,
  ): Promise<Page<SnapshotView>> {
    const request = { ...query, sessionId };
    const page = await this.services.snapshots.listSnapshots(request, onBehalfOf(caller));
    return numberedPage(page.snapshots.map(presentSnapshot), page.more, ({ ordinal }) => ordinal);
  }

  @Delete('sessions/:id/snapshots')
  @NoBody()
  @Operation("Delete those of a session's snapshots that nothing needs", 200, deletionView)
  async deleteSnapshots(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
  ): Promise<DeletionView> {
    return presentDeletion(
      await this.services.snapshots.deleteSnapshots({ sessionId }, onBehalfOf(caller)),
    );
  }

  @Get('snapshots/:id')
  @Operation('Get a snapshot', 200, snapshotView)
  async getSnapshot(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('snapshot') snapshotId: string,
  ): Promise<SnapshotView> {
    return presentSnapshot(await settle(caller, patience, takingOf(this.services, snapshotId)));
  }

  @Patch('snapshots/:id')
  @Operation('Name or pin a snapshot', 200, snapshotView)
  async changeSnapshot(
    @Authenticated() caller: Caller,
    @IdOf('snapshot') snapshotId: string,
    @Body({ schema: snapshotChange }) { name, pinned }: SnapshotChange,
  ): Promise<SnapshotView> {
    const request = { snapshotId, pinned, name: name === null ? '' : name };
    return presentSnapshot(
      await this.services.snapshots.changeSnapshot(request, onBehalfOf(caller)),
    );
  }

  @Delete('snapshots/:id')
  @NoBody()
  @Operation('Delete a snapshot', 204)
  async deleteSnapshot(
    @Authenticated() caller: Caller,
    @IdOf('snapshot') snapshotId: string,
  ): Promise<void> {
    await this.services.snapshots.deleteSnapshot({ snapshotId }, onBehalfOf(caller));
  }
}
