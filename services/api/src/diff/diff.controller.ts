import { Controller, Get, Query } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { checkedId, IdOf } from '../input/ids.js';
import { Operation } from '../openapi/operation.js';
import { type Page, pageView } from '../shapes/page.js';
import { type ChangesQuery, changesQuery, type PatchQuery, patchQuery } from './diff.inputs.js';
import {
  type ChangeView,
  changeView,
  type PatchView,
  patchView,
  presentChange,
  presentPatch,
} from './diff.view.js';

/** Comparing large images takes longer than a usual call. */
const LIMITS_OF_A_DIFF = { waitMs: 100_000 };

@Controller('v1/snapshots/:id')
export class DiffController {
  constructor(private readonly services: Services) {}

  @Get('diff')
  @Operation('List the paths that differ from another snapshot', 200, pageView(changeView))
  async listChanges(
    @Authenticated() caller: Caller,
    @IdOf('snapshot') toId: string,
    @Query({ schema: changesQuery }) { from, scope, after, limit }: ChangesQuery,
  ): Promise<Page<ChangeView>> {
    const { changes, next } = await this.services.diffs.listChanges(
      { snapshots: pairOf(from, toId), workspaceOnly: scope === 'workspace', after, limit },
      onBehalfOf(caller, LIMITS_OF_A_DIFF),
    );
    return { items: changes.map(presentChange), next: next?.toString() ?? null };
  }

  @Get('patch')
  @Operation("Get one file's text diff", 200, patchView)
  async getPatch(
    @Authenticated() caller: Caller,
    @IdOf('snapshot') toId: string,
    @Query({ schema: patchQuery }) { from, path }: PatchQuery,
  ): Promise<PatchView> {
    const request = { snapshots: pairOf(from, toId), path };
    return presentPatch(
      await this.services.diffs.getPatch(request, onBehalfOf(caller, LIMITS_OF_A_DIFF)),
    );
  }
}

function pairOf(from: string | undefined, toId: string): { fromId?: string; toId: string } {
  return { fromId: from === undefined ? undefined : checkedId('snapshot', from, 'from'), toId };
}
