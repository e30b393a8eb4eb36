import type { MessageInitShape } from '@bufbuild/protobuf';
import { Body, Controller, Get, Post, Query } from '@nestjs/common';
import { type Caller, type ForkChoiceSchema, Refusal, type Session } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { checkedId, IdOf } from '../input/ids.js';
import { Operation } from '../openapi/operation.js';
import { presentSession, type SessionView, sessionView } from '../sessions/session.view.js';
import { numberedPage, type Page, pageView } from '../shapes/page.js';
import { PreferredWait } from '../waiting/prefer.js';
import { type Patience, settle } from '../waiting/settle.js';
import { boxOf } from '../waiting/slow-work.js';
import {
  type FamilyQuery,
  familyQuery,
  type NewFanOut,
  newFanOut,
  type NewFork,
  newFork,
} from './fork.inputs.js';
import { presentRelative, type RelativeView, relativeView } from './relative.view.js';

@Controller('v1/sessions/:id')
export class ForksController {
  constructor(private readonly services: Services) {}

  @Post('forks')
  @Operation('Start a new session from a snapshot of this one', 202, sessionView)
  async forkSession(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
    @Body({ schema: newFork }) body: NewFork,
  ): Promise<SessionView> {
    const request = { sessionId, snapshotId: snapshotOf(body), fork: choiceOf(body) };
    const fork = await this.services.forks.forkSession(request, onBehalfOf(caller));
    return this.onceSettled(caller, patience, fork);
  }

  @Post('fan-outs')
  @Operation('Start several sessions from one snapshot of this one', 202, pageView(sessionView))
  async fanOut(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
    @Body({ schema: newFanOut }) body: NewFanOut,
  ): Promise<Page<SessionView>> {
    const request = {
      sessionId,
      snapshotId: soleSnapshotOf(body),
      forks: body.forks.map(choiceOf),
    };
    const { sessions } = await this.services.forks.fanOut(request, onBehalfOf(caller));
    const items = await Promise.all(sessions.map((it) => this.onceSettled(caller, patience, it)));
    return { items, next: null };
  }

  @Get('family')
  @Operation('List the tree of forks that this session is part of', 200, pageView(relativeView))
  async listFamily(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @Query({ schema: familyQuery }) { after, limit }: FamilyQuery,
  ): Promise<Page<RelativeView>> {
    const { relatives, more } = await this.services.forks.listFamily(
      { sessionId, after, limit },
      onBehalfOf(caller),
    );
    return numberedPage(relatives.map(presentRelative), more, () => after + relatives.length);
  }

  private async onceSettled(
    caller: Caller,
    patience: Patience,
    fork: Session,
  ): Promise<SessionView> {
    return presentSession(await settle(caller, patience, boxOf(this.services, fork.id), fork));
  }
}

function choiceOf(fork: NewFork): MessageInitShape<typeof ForkChoiceSchema> {
  const { options, queuedMessageId } = fork;
  return {
    ...fork,
    options: options && { values: options },
    queuedMessageId: queuedMessageId?.toLowerCase(),
  };
}

function snapshotOf({ snapshotId }: { snapshotId?: string }): string | undefined {
  return snapshotId === undefined ? undefined : checkedId('snapshot', snapshotId, 'snapshotId');
}

function soleSnapshotOf(fanOut: NewFanOut): string | undefined {
  const [id, another] = new Set([fanOut, ...fanOut.forks].flatMap((it) => snapshotOf(it) ?? []));
  if (another === undefined) return id;
  throw Refusal.invalidField('snapshotId', 'a fan-out has one snapshot. Name it once, at the top.');
}
