import type {
  ClientApp,
  PermissionOption,
  RequestPermissionRequest,
  RequestPermissionResponse,
} from '@agentclientprotocol/sdk';
import { AnswerOutcome, QuestionKind } from '@sessionboxer/contracts';

import { servingCursor } from './cursor.js';
import { elicit } from './elicitation.js';
import type { Questions } from './questions.js';

/** Claude Code's choice that approves a plan, keeps the context, and leaves the prompts off. */
const APPROVE_AND_BYPASS = 'exit-plan-bypass';

/** Adds a handler for each request with which an agent waits for its client. */
export function servingQuestions(app: ClientApp, questions: Questions): ClientApp {
  return servingCursor(app, questions)
    .onRequest('elicitation/create', ({ params, signal }) => elicit(params, questions, signal))
    .onRequest('session/request_permission', ({ params, signal }) =>
      // The box is the boundary, so whatever else an agent asks for within it is allowed.
      isPlan(params) ? askForApproval(params, questions, signal) : select(allowing(params.options)),
    );
}

/** In ACP, an agent that has finished planning asks for leave to switch its mode. */
function isPlan({ toolCall }: RequestPermissionRequest): boolean {
  return toolCall.kind === 'switch_mode' && toolCall.title !== 'EnterPlanMode';
}

async function askForApproval(
  { toolCall, options }: RequestPermissionRequest,
  questions: Questions,
  signal: AbortSignal,
): Promise<RequestPermissionResponse> {
  const texts = (toolCall.content ?? []).flatMap((item) =>
    item.type === 'content' && item.content.type === 'text' ? item.content.text : [],
  );
  const text = texts.length > 0 ? texts.join('\n') : (toolCall.title ?? '');
  const { outcome } = await questions.ask({ kind: QuestionKind.PLAN, text }, signal);
  if (outcome === AnswerOutcome.CANCELLED) return select(undefined);
  return select(
    outcome === AnswerOutcome.ANSWERED
      ? (options.find(({ optionId }) => optionId === APPROVE_AND_BYPASS) ?? allowing(options))
      : options.find(({ kind }) => kind === 'reject_once'),
  );
}

function allowing(options: PermissionOption[]): PermissionOption | undefined {
  return (
    options.find(({ kind }) => kind === 'allow_once') ??
    options.find(({ kind }) => kind === 'allow_always')
  );
}

function select(option: PermissionOption | undefined): RequestPermissionResponse {
  return {
    outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' },
  };
}
