/** The name of the one credential that is no agent's. */
export const GITHUB_CREDENTIAL = 'github';
