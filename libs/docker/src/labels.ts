/** On everything that an installation makes, so that several can share an engine. */
export const INSTALLATION_LABEL = 'sessionboxer.installation';
export const SESSION_LABEL = 'sessionboxer.session';
export const TENANT_LABEL = 'sessionboxer.tenant';
export const KIT_LABEL = 'sessionboxer.kit';
