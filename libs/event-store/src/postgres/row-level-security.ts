export const TENANT_SETTING = 'sessionboxer.tenant';

/** The setting's value for work that is no tenant's own: relays, sweeps, finding an API key. */
export const ALL_TENANTS = '*';

/** For a migration. Without the setting, which lasts for one transaction, no row is visible. */
export function isolateByTenant(table: string): string {
  return `
    ALTER TABLE ${table} ENABLE ROW LEVEL SECURITY;
    ALTER TABLE ${table} FORCE ROW LEVEL SECURITY;
    CREATE POLICY tenant_isolation ON ${table}
      USING (current_setting('${TENANT_SETTING}', true) IN (tenant_id::text, '${ALL_TENANTS}'));`;
}
