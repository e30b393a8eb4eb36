import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { IdOf } from '../input/ids.js';
import { NoBody } from '../input/no-body.js';
import { Operation } from '../openapi/operation.js';
import { type Page, type PageQuery, pageQuery, pageView } from '../shapes/page.js';
import {
  type NewSchedule,
  newSchedule,
  type ScheduleChange,
  scheduleChange,
  type SchedulesQuery,
  schedulesQuery,
  taskOf,
} from './schedule.inputs.js';
import {
  presentRun,
  presentSchedule,
  type RunView,
  runView,
  type ScheduleView,
  scheduleView,
} from './schedule.view.js';

@Controller('v1/schedules')
export class SchedulesController {
  constructor(private readonly services: Services) {}

  @Post()
  @Operation('Schedule a task', 201, scheduleView)
  async createSchedule(
    @Authenticated() caller: Caller,
    @Body({ schema: newSchedule }) { action, ...rest }: NewSchedule,
  ): Promise<ScheduleView> {
    const plan = { ...rest, task: taskOf(action) };
    return presentSchedule(
      await this.services.schedules.createSchedule({ plan }, onBehalfOf(caller)),
    );
  }

  @Get()
  @Operation('List the schedules, newest first', 200, pageView(scheduleView))
  async listSchedules(
    @Authenticated() caller: Caller,
    @Query({ schema: schedulesQuery }) query: SchedulesQuery,
  ): Promise<Page<ScheduleView>> {
    const { schedules, next = null } = await this.services.schedules.listSchedules(
      query,
      onBehalfOf(caller),
    );
    return { items: schedules.map(presentSchedule), next };
  }

  @Get(':id')
  @Operation('Get a schedule', 200, scheduleView)
  async getSchedule(
    @Authenticated() caller: Caller,
    @IdOf('schedule') scheduleId: string,
  ): Promise<ScheduleView> {
    return presentSchedule(
      await this.services.schedules.getSchedule({ scheduleId }, onBehalfOf(caller)),
    );
  }

  @Patch(':id')
  @Operation('Change or pause a schedule', 200, scheduleView)
  async changeSchedule(
    @Authenticated() caller: Caller,
    @IdOf('schedule') scheduleId: string,
    @Body({ schema: scheduleChange }) { action, ...change }: ScheduleChange,
  ): Promise<ScheduleView> {
    const request = { ...change, scheduleId, task: action && taskOf(action) };
    return presentSchedule(
      await this.services.schedules.changeSchedule(request, onBehalfOf(caller)),
    );
  }

  @Delete(':id')
  @NoBody()
  @Operation('Delete a schedule with its history', 204)
  async deleteSchedule(
    @Authenticated() caller: Caller,
    @IdOf('schedule') scheduleId: string,
  ): Promise<void> {
    await this.services.schedules.deleteSchedule({ scheduleId }, onBehalfOf(caller));
  }

  @Post(':id/runs')
  @NoBody()
  @Operation('Run it once more, now', 201, runView)
  async runSchedule(
    @Authenticated() caller: Caller,
    @IdOf('schedule') scheduleId: string,
  ): Promise<RunView> {
    return presentRun(
      await this.services.schedules.runSchedule({ scheduleId }, onBehalfOf(caller)),
    );
  }

  @Get(':id/runs')
  @Operation("List a schedule's runs, newest first", 200, pageView(runView))
  async listRuns(
    @Authenticated() caller: Caller,
    @IdOf('schedule') scheduleId: string,
    @Query({ schema: pageQuery }) query: PageQuery,
  ): Promise<Page<RunView>> {
    const { runs, next = null } = await this.services.schedules.listRuns(
      { ...query, scheduleId },
      onBehalfOf(caller),
    );
    return { items: runs.map(presentRun), next };
  }
}
