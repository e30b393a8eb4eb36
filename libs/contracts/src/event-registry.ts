import { createRegistry, type Registry } from '@bufbuild/protobuf';
import { file_automations_v1_bell } from './gen/automations/v1/bell_pb.js';
import { file_automations_v1_events } from './gen/automations/v1/events_pb.js';
import { file_automations_v1_pulls } from './gen/automations/v1/pulls_pb.js';
import { file_automations_v1_webhooks } from './gen/automations/v1/webhooks_pb.js';
import type { Envelope } from './gen/common/v1/common_pb.js';
import { file_gateway_v1_events } from './gen/gateway/v1/events_pb.js';
import { file_policy_v1_events } from './gen/policy/v1/events_pb.js';
import { file_runtime_v1_egress } from './gen/runtime/v1/egress_pb.js';
import { file_runtime_v1_events } from './gen/runtime/v1/events_pb.js';
import { file_runtime_v1_workbench } from './gen/runtime/v1/workbench_pb.js';
import { file_sessions_v1_events } from './gen/sessions/v1/events_pb.js';
import { file_sessions_v1_interaction } from './gen/sessions/v1/interaction_pb.js';
import { file_sessions_v1_quotas } from './gen/sessions/v1/quotas_pb.js';
import { file_sessions_v1_verification } from './gen/sessions/v1/verification_pb.js';
import { file_snapshots_v1_events } from './gen/snapshots/v1/events_pb.js';
import { file_tenants_v1_events } from './gen/tenants/v1/events_pb.js';
import { file_tenants_v1_team_events } from './gen/tenants/v1/team_events_pb.js';

export const EVENT_REGISTRY: Registry = createRegistry(
  file_automations_v1_bell,
  file_automations_v1_events,
  file_automations_v1_pulls,
  file_automations_v1_webhooks,
  file_gateway_v1_events,
  file_policy_v1_events,
  file_runtime_v1_egress,
  file_runtime_v1_events,
  file_runtime_v1_workbench,
  file_sessions_v1_events,
  file_sessions_v1_interaction,
  file_sessions_v1_quotas,
  file_sessions_v1_verification,
  file_snapshots_v1_events,
  file_tenants_v1_events,
  file_tenants_v1_team_events,
);

/** The full name of the event's type. */
export function typeOf(envelope: Envelope): string {
  return envelope.payload?.typeUrl.split('/').at(-1) ?? '';
}
