import { create } from '@bufbuild/protobuf';
import type { HandlerContext, ServiceImpl } from '@connectrpc/connect';
import { Controller } from '@nestjs/common';
import {
  type OpenQuestions,
  OpenQuestionsSchema,
  present,
  QuestionService,
  type SessionRef,
  type SettleQuestionRequest,
} from '@sessionboxer/contracts';
import { EventStore } from '@sessionboxer/event-store';
import { callerOf, RpcServer, Services } from '@sessionboxer/service-kit';
import { runOnSession } from '../session/run-on-session.js';
import { noSuchSession, session } from '../session/session.js';
import { maskValues } from './mask-values.js';
import { settleQuestion } from './questions.js';

@Controller()
export class QuestionsController implements ServiceImpl<typeof QuestionService> {
  constructor(
    rpc: RpcServer,
    private readonly store: EventStore,
    private readonly services: Services,
  ) {
    rpc.serve(QuestionService, this);
  }

  listOpenQuestions({ sessionId }: SessionRef, context: HandlerContext): Promise<OpenQuestions> {
    return this.store.transact(callerOf(context), async (tx) => {
      const { profile, questions } = await tx.load(session, sessionId);
      if (!profile) throw noSuchSession();
      return create(OpenQuestionsSchema, { questions: [...questions] });
    });
  }

  async settleQuestion(request: SettleQuestionRequest, context: HandlerContext): Promise<object> {
    const caller = callerOf(context);
    const answer = present(request.answer, 'answer');
    const secrets = await this.services.secretsOf(caller);
    const values = answer.values && maskValues(answer.values, (text) => secrets.maskText(text));
    const settle = settleQuestion({ ...answer, values }, caller.actor);
    await this.store.transact(caller, async (tx) => {
      if (await tx.claim(caller.requestId)) await runOnSession(tx, request.sessionId, settle);
    });
    return {};
  }
}
