import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type ChangeScheduleRequest,
  type CreateScheduleRequest,
  isRefusal,
  type ListRunsRequest,
  type ListSchedulesRequest,
  present,
  type Run,
  type RunPage,
  RunPageSchema,
  type Schedule,
  type SchedulePage,
  SchedulePageSchema,
  type ScheduleRef,
  ScheduleService,
} from '@sessionboxer/contracts';
import { EventStore, newestFirst } from '@sessionboxer/event-store';
import { callerOf, maskRequests, RpcServer, Services } from '@sessionboxer/service-kit';
import { changePlan, checkedPlan, createSchedule, deleteSchedule, takeOver } from './commands.js';
import { runOnSchedule } from './run-on-schedule.js';
import { Runner } from './runner.js';
import { beginExtraRun } from './runs.js';
import { schedule, viewOf } from './schedule.js';
import { ScheduleChecks } from './schedule-checks.js';
import { runRows, scheduleRows } from './schedules.projection.js';

const WRITTEN_BY_PEOPLE = ['name', 'text', 'prompt', 'title', 'setup'];

@Controller()
export class SchedulesController implements ServiceImpl<typeof ScheduleService> {
  constructor(
    rpc: RpcServer,
    services: Services,
    private readonly store: EventStore,
    private readonly runner: Runner,
    private readonly checks: ScheduleChecks,
  ) {
    rpc.serve(ScheduleService, this);
    rpc.intercept(maskRequests(WRITTEN_BY_PEOPLE, (caller) => services.secretsOf(caller)));
  }

  async checkSchedule(
    { plan, grant }: CreateScheduleRequest,
    context: HandlerContext,
  ): Promise<object> {
    const caller = callerOf(context);
    const { task } = checkedPlan(present(plan, 'plan'), grant, Date.now());
    await this.checks.checkTask(caller, present(task, 'task'));
    await this.store.transact(caller, (tx) => this.checks.checkRoom(tx, grant));
    return {};
  }

  async createSchedule(
    { plan, grant }: CreateScheduleRequest,
    context: HandlerContext,
  ): Promise<Schedule> {
    const caller = callerOf(context);
    const { requestId: id, actor: createdBy } = caller;
    const command = createSchedule(
      { id, createdBy, grant, plan: present(plan, 'plan') },
      Date.now(),
    );
    await this.checks.checkTask(caller, present(plan?.task, 'task'));
    return this.store.once(
      caller,
      async (tx) => {
        await this.checks.checkRoom(tx, grant);
        await runOnSchedule(tx, id, command);
      },
      async (tx) => viewOf(await tx.load(schedule, id)),
    );
  }

  async getSchedule({ scheduleId }: ScheduleRef, context: HandlerContext): Promise<Schedule> {
    return viewOf(await this.runner.update(callerOf(context), scheduleId));
  }

  async listSchedules(
    request: ListSchedulesRequest,
    context: HandlerContext,
  ): Promise<SchedulePage> {
    const caller = callerOf(context);
    const [{ tenantId }, { sessionId }] = [caller, request];
    const where =
      sessionId === undefined
        ? { tenantId }
        : [
            { tenantId, ownerId: sessionId },
            { tenantId, targetId: sessionId },
          ];
    const { rows, next } = await this.store.transact(caller, ({ manager }) =>
      newestFirst(manager, scheduleRows, where, request),
    );
    const views = await Promise.all(
      rows.map(async ({ id, view }) =>
        view.grant ? (await this.runner.update(caller, id)).view : view,
      ),
    );
    return create(SchedulePageSchema, {
      schedules: views.filter((view) => view !== undefined),
      next,
    });
  }

  async changeSchedule(
    { scheduleId, task, ...change }: ChangeScheduleRequest,
    context: HandlerContext,
  ): Promise<Schedule> {
    const [caller, nowMs] = [callerOf(context), Date.now()];
    if (task) await this.checks.checkTask(caller, task);
    const takingOver = task ? [takeOver(task, caller.actor, nowMs)] : [];
    return viewOf(
      await this.runner.update(caller, scheduleId, ...takingOver, changePlan(change, nowMs)),
    );
  }

  async deleteSchedule({ scheduleId }: ScheduleRef, context: HandlerContext): Promise<object> {
    await this.store.transact(callerOf(context), (tx) =>
      runOnSchedule(tx, scheduleId, deleteSchedule),
    );
    return {};
  }

  async runSchedule({ scheduleId }: ScheduleRef, context: HandlerContext): Promise<Run> {
    const caller = callerOf(context);
    const where = { tenantId: caller.tenantId, scheduleId, id: caller.requestId };
    await this.runner.update(caller, scheduleId);
    const state = await this.store.once(
      caller,
      (tx) => runOnSchedule(tx, scheduleId, beginExtraRun(where.id, Date.now())),
      (tx) => tx.load(schedule, scheduleId),
    );
    await this.runner.finishRun(caller, state).catch((error: unknown) => {
      if (!isRefusal(error, 'unavailable')) throw error;
    });
    return this.store.transact(caller, async (tx) => {
      viewOf(await tx.load(schedule, scheduleId));
      return (await tx.manager.findOneByOrFail(runRows, where)).view;
    });
  }

  listRuns(request: ListRunsRequest, context: HandlerContext): Promise<RunPage> {
    return this.store.transact(callerOf(context), async (tx) => {
      const { id: scheduleId } = viewOf(await tx.load(schedule, request.scheduleId));
      const { rows, next } = await newestFirst(
        tx.manager,
        runRows,
        { tenantId: tx.tenantId, scheduleId },
        request,
      );
      return create(RunPageSchema, { runs: rows.map(({ view }) => view), next });
    });
  }
}
