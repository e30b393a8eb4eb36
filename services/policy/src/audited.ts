import * as contracts from '@sessionboxer/contracts';
import { audit } from '@sessionboxer/event-store';

export const AUDITED = [
  audit(contracts.ToolAllowedSchema, 'tool.allowed', ({ tool, why }) => ({ detail: tool, why })),
  audit(contracts.ToolDeniedSchema, 'tool.denied', ({ tool, why }) => ({ detail: tool, why })),
  audit(contracts.DeedRefusedSchema, 'deed.refused', ({ deed, why }) => ({ detail: deed, why })),
  audit(contracts.ApprovalSettledSchema, 'approval.settled', ({ status, why }) => ({
    detail: contracts.ApprovalStatus[status].toLowerCase(),
    why,
  })),
];
