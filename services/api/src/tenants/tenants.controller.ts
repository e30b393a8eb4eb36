import { Body, Controller, Delete, Get, Patch, Post, Query } from '@nestjs/common';
import { type Caller, present } from '@sessionboxer/contracts';
import { onBehalfOf, Services } from '@sessionboxer/service-kit';
import { Authenticated } from '../auth/authentication.js';
import { IdOf } from '../input/ids.js';
import { NoBody } from '../input/no-body.js';
import { Operation } from '../openapi/operation.js';
import { type Page, type PageQuery, pageQuery, pageView } from '../shapes/page.js';
import { type NewTenant, newTenant, type TenantChange, tenantChange } from './tenant.inputs.js';
import {
  type CreatedTenantView,
  createdTenantView,
  presentTenant,
  type TenantView,
  tenantView,
} from './tenant.view.js';

@Controller('v1/admin/tenants')
export class TenantsController {
  constructor(private readonly services: Services) {}

  @Post()
  @Operation('Create a tenant', 201, createdTenantView)
  async createTenant(
    @Authenticated() caller: Caller,
    @Body({ schema: newTenant }) body: NewTenant,
  ): Promise<CreatedTenantView> {
    const { id, name, apiKey } = await this.services.tenants.createTenant(body, onBehalfOf(caller));
    return { id, name, apiKey };
  }

  @Get()
  @Operation('List the tenants, newest first', 200, pageView(tenantView))
  async listTenants(
    @Authenticated() caller: Caller,
    @Query({ schema: pageQuery }) query: PageQuery,
  ): Promise<Page<TenantView>> {
    const { tenants, next } = await this.services.tenants.listTenants(query, onBehalfOf(caller));
    return { items: tenants.map(presentTenant), next: next ?? null };
  }

  @Get(':id')
  @Operation('Get a tenant', 200, tenantView)
  async getTenant(
    @Authenticated() caller: Caller,
    @IdOf('tenant') id: string,
  ): Promise<TenantView> {
    return presentTenant(await this.services.tenants.getTenant({ id }, onBehalfOf(caller)));
  }

  @Patch(':id')
  @Operation('Suspend a tenant, let it go on, or set its quotas', 200, tenantView)
  async changeTenant(
    @Authenticated() caller: Caller,
    @IdOf('tenant') tenantId: string,
    @Body({ schema: tenantChange }) change: TenantChange,
  ): Promise<TenantView> {
    const { tenants, quotas } = this.services;
    const tenant = await tenants.changeTenant({ ...change, tenantId }, onBehalfOf(caller));
    await quotas.applyTerms(present(tenant.terms, 'terms'), onBehalfOf({ ...caller, tenantId }));
    return presentTenant(tenant);
  }

  @Delete(':id')
  @NoBody()
  @Operation('Delete a suspended tenant, with all that it has', 204)
  async deleteTenant(@Authenticated() caller: Caller, @IdOf('tenant') id: string): Promise<void> {
    await this.services.tenants.deleteTenant({ id }, onBehalfOf(caller));
  }
}
