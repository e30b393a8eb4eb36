import type { ChosenSettings } from './gen/common/v1/report_pb.js';

/** What a session sets on its agent. */
export interface Settable {
  readonly model?: string;
  readonly options: Record<string, string>;
}

/** The box and the session both go by this, so that they agree without a restart of the agent. */
export function withChosen(before: Settable, { model, options, gone }: ChosenSettings): Settable {
  const kept = Object.entries(before.options).filter(([id]) => !gone.includes(id));
  return { model: model ?? before.model, options: { ...Object.fromEntries(kept), ...options } };
}
