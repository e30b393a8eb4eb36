import { Body, Controller, Get, Patch } from '@nestjs/common';
import type { Caller } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { Operation } from '../openapi/operation.js';
import { type SettingsChange, settingsChange } from './settings.inputs.js';
import { presentSettings, type SettingsView, settingsView } from './settings.view.js';

@Controller('v1/settings')
export class SettingsController {
  constructor(private readonly services: Services) {}

  @Get()
  @Operation("Get the tenant's settings", 200, settingsView)
  async getSettings(@Authenticated() caller: Caller): Promise<SettingsView> {
    return presentSettings(await this.services.settings.getSettings({}, onBehalfOf(caller)));
  }

  @Patch()
  @Operation("Change the tenant's settings", 200, settingsView)
  async changeSettings(
    @Authenticated() caller: Caller,
    @Body({ schema: settingsChange }) change: SettingsChange,
  ): Promise<SettingsView> {
    return presentSettings(await this.services.settings.changeSettings(change, onBehalfOf(caller)));
  }
}
