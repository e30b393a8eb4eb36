import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import type { Caller, Session } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { checkedId, IdOf } from '../input/ids.js';
import { NoBody } from '../input/no-body.js';
import { Operation } from '../openapi/operation.js';
import { type Page, pageView } from '../shapes/page.js';
import { PreferredWait } from '../waiting/prefer.js';
import { type Patience, settle } from '../waiting/settle.js';
import { boxOf, cancellationIn } from '../waiting/slow-work.js';
import {
  type NewSession,
  newSession,
  type Rewind,
  rewind,
  type SessionChange,
  sessionChange,
  type SessionsQuery,
  sessionsQuery,
  type Stop,
  stop,
} from './session.inputs.js';
import { presentSession, type SessionView, sessionView } from './session.view.js';

@Controller('v1/sessions')
export class SessionsController {
  constructor(private readonly services: Services) {}

  @Post()
  @Operation('Create a session and start its box', 202, sessionView)
  async createSession(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @Body({ schema: newSession }) body: NewSession,
  ): Promise<SessionView> {
    const session = await this.services.sessions.createSession(body, onBehalfOf(caller));
    return this.onceBoxSettles(caller, patience, session);
  }

  @Get()
  @Operation('List the sessions, newest first', 200, pageView(sessionView))
  async listSessions(
    @Authenticated() caller: Caller,
    @Query({ schema: sessionsQuery }) query: SessionsQuery,
  ): Promise<Page<SessionView>> {
    const { sessions, next } = await this.services.sessions.listSessions(query, onBehalfOf(caller));
    return { items: sessions.map(presentSession), next: next ?? null };
  }

  @Get(':id')
  @Operation('Get a session', 200, sessionView)
  async getSession(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
  ): Promise<SessionView> {
    return presentSession(await settle(caller, patience, boxOf(this.services, sessionId)));
  }

  @Patch(':id')
  @Operation('Change a session', 200, sessionView)
  async changeSession(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
    @Body({ schema: sessionChange }) { model, options, ...change }: SessionChange,
  ): Promise<SessionView> {
    const request = {
      ...change,
      sessionId,
      model: model === null ? '' : model,
      options: options && { values: options },
    };
    return presentSession(await this.services.sessions.changeSession(request, onBehalfOf(caller)));
  }

  @Delete(':id')
  @NoBody()
  @Operation('Delete a session with its box, transcript and snapshots', 204)
  async deleteSession(
    @Authenticated() caller: Caller,
    @IdOf('session') sessionId: string,
  ): Promise<void> {
    await this.services.sessions.deleteSession({ sessionId }, onBehalfOf(caller));
  }

  @Post(':id/stop')
  @Operation('Stop the box and keep its files', 202, sessionView)
  async stopSession(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
    @Body({ schema: stop }) { descendants }: Stop,
  ): Promise<SessionView> {
    const command = descendants ? 'stopTree' : 'stopSession';
    const session = await this.services.sessions[command]({ sessionId }, onBehalfOf(caller));
    return this.onceBoxSettles(caller, patience, session);
  }

  @Post(':id/resume')
  @NoBody()
  @Operation('Start the box again', 202, sessionView)
  async resumeSession(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
  ): Promise<SessionView> {
    const session = await this.services.sessions.resumeSession({ sessionId }, onBehalfOf(caller));
    return this.onceBoxSettles(caller, patience, session);
  }

  @Post(':id/rebuild')
  @NoBody()
  @Operation(
    "Move the session to a new box, made from all of the old one's files",
    202,
    sessionView,
  )
  async rebuildSession(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
  ): Promise<SessionView> {
    const session = await this.services.sessions.rebuildSession({ sessionId }, onBehalfOf(caller));
    return this.onceBoxSettles(caller, patience, session);
  }

  @Post(':id/rewind')
  @Operation('Put the box and the conversation back to a snapshot', 202, sessionView)
  async rewindSession(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
    @Body({ schema: rewind }) { snapshotId }: Rewind,
  ): Promise<SessionView> {
    const request = { sessionId, snapshotId: checkedId('snapshot', snapshotId, 'snapshotId') };
    const session = await this.services.sessions.rewindSession(request, onBehalfOf(caller));
    return this.onceBoxSettles(caller, patience, session);
  }

  @Post(':id/cancel')
  @NoBody()
  @Operation('Cancel the running turn', 202, sessionView)
  async cancelTurn(
    @Authenticated() caller: Caller,
    @PreferredWait() patience: Patience,
    @IdOf('session') sessionId: string,
  ): Promise<SessionView> {
    const session = await this.services.turns.cancelTurn({ sessionId }, onBehalfOf(caller));
    return presentSession(
      await settle(caller, patience, cancellationIn(this.services, sessionId), session),
    );
  }

  private async onceBoxSettles(
    caller: Caller,
    patience: Patience,
    session: Session,
  ): Promise<SessionView> {
    return presentSession(
      await settle(caller, patience, boxOf(this.services, session.id), session),
    );
  }
}
