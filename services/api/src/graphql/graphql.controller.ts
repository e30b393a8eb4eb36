import { Body, Controller, Inject, Post, Res } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { type Caller, messageOf, Refusal } from '@sessionboxer/contracts';
import { type Logger, LOGGER, Services } from '@sessionboxer/service-kit';
import type { FastifyReply } from 'fastify';
import {
  execute,
  type ExecutionArgs,
  type ExecutionResult,
  getOperationAST,
  GraphQLError,
  type GraphQLSchema,
  OperationTypeNode,
  parse,
  subscribe,
  validate,
} from 'graphql';
import { z } from 'zod';
import { Authenticated } from '../auth/authentication.js';
import { text } from '../input/fields.js';
import { OpenApi } from '../openapi/document.js';
import { problemOf } from '../problems/problem.js';
import { EventStream } from '../transcript/event-stream.js';
import { Context, errorOf } from './context.js';
import { Feeds } from './feeds.js';
import { checkLimits, MAX_TOKENS } from './limits.js';
import { schemaFor } from './schema.js';

const EVENT_STREAM = 'text/event-stream';

const graphqlRequest = z.object({
  query: text(400_000),
  variables: z.record(z.string(), z.unknown()).nullish(),
  operationName: z.string().nullish(),
});

type GraphqlRequest = z.output<typeof graphqlRequest>;

/** GraphQL over HTTP, and over server-sent events with a connection for each subscription. */
@ApiExcludeController()
@Controller('graphql')
export class GraphqlController {
  private schema?: GraphQLSchema;

  constructor(
    private readonly services: Services,
    private readonly openApi: OpenApi,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  @Post()
  async answer(
    @Authenticated() caller: Caller,
    @Body({ schema: graphqlRequest }) body: GraphqlRequest,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const { request } = reply;
    const wantsStream = request.headers.accept?.includes(EVENT_STREAM) ?? false;
    const context = new Context(request, new Feeds(this.services, caller, request.interrupted));
    const results = this.run(body, context, wantsStream);
    if (!wantsStream) {
      const [result] = await Array.fromAsync(results);
      await reply.code(200).send(result);
      return;
    }
    const stream = new EventStream(reply.hijack().raw, request.interrupted);
    try {
      for await (const data of results) await stream.send([{ event: 'next', data }]);
      await stream.send([{ event: 'complete' }]);
    } finally {
      stream.end();
    }
  }

  private async *run(
    body: GraphqlRequest,
    context: Context,
    canStream: boolean,
  ): AsyncGenerator<ExecutionResult, undefined, undefined> {
    const prepared = this.prepare(body, context);
    if (!('schema' in prepared)) return yield prepared;
    try {
      const { operation } = getOperationAST(prepared.document, prepared.operationName) ?? {};
      if (operation !== OperationTypeNode.SUBSCRIPTION)
        return yield this.worded(await execute(prepared));
      if (!canStream) throw Refusal.invalidField('Accept', `a subscription needs ${EVENT_STREAM}.`);
      const results = await subscribe(prepared);
      for await (const result of Symbol.asyncIterator in results ? results : [results])
        yield this.worded(result);
    } catch (error) {
      yield { errors: [this.errorFor(error)] };
    }
  }

  private prepare(body: GraphqlRequest, contextValue: Context): ExecutionArgs | ExecutionResult {
    const schema = (this.schema ??= schemaFor(this.openApi.document));
    const [variables, operationName] = [
      body.variables ?? undefined,
      body.operationName ?? undefined,
    ];
    try {
      const document = parse(body.query, { maxLexicalTokens: MAX_TOKENS });
      const errors = validate(schema, document);
      if (errors.length > 0) return { errors };
      checkLimits(schema, { document, variables, operationName });
      return { schema, document, variableValues: variables, operationName, contextValue };
    } catch (error) {
      return {
        errors: [error instanceof GraphQLError ? error : new GraphQLError(messageOf(error))],
      };
    }
  }

  private worded({ errors, ...result }: ExecutionResult): ExecutionResult {
    const word = (error: GraphQLError): GraphQLError => {
      const { originalError: cause, path, nodes } = error;
      if (!cause || cause instanceof GraphQLError) return error;
      const { message, extensions } = this.errorFor(cause);
      return new GraphQLError(message, { path, nodes, extensions });
    };
    return errors ? { ...result, errors: errors.map(word) } : result;
  }

  private errorFor(err: unknown): GraphQLError {
    const problem = problemOf(err);
    if (problem.status === 500) this.logger.error({ err }, 'A GraphQL field failed');
    return errorOf(problem);
  }
}
