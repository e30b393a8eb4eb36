import type { DescService } from '@bufbuild/protobuf';
import { type Client, ConnectError, createClient, type Transport } from '@connectrpc/connect';
import { createGrpcTransport, Http2SessionManager } from '@connectrpc/connect-node';
import * as contracts from '@sessionboxer/contracts';
import { addressesIn, type CommonConfig } from '../config/common-config.js';
import { formatHostPort } from '../config/settings.js';
import { learnSecrets } from '../masking/known-secrets.js';
import type { Secrets } from '../masking/secrets.js';
import type { InnerServiceName } from '../service-names.js';
import { onBehalfOf } from './call.js';
import { fromRpcError } from './errors.js';
import { CONNECTION_MEMORY_MB, translating } from './rpc-server.js';

/** Typed clients of the other services. A call that is refused rejects with the `Refusal`. */
export class Services {
  private readonly connections = new Map<InnerServiceName, Http2SessionManager>();

  readonly tenants = this.client('tenants', contracts.TenantService);
  readonly settings = this.client('tenants', contracts.SettingsService);
  readonly credentials = this.client('tenants', contracts.CredentialService);
  readonly agents = this.client('tenants', contracts.AgentService);
  readonly agentSetup = this.client('tenants', contracts.AgentSetupService);
  readonly secrets = this.client('tenants', contracts.SecretService);
  readonly masterKey = this.client('tenants', contracts.MasterKeyService);
  readonly sessions = this.client('sessions', contracts.SessionService);
  readonly turns = this.client('sessions', contracts.TurnService);
  readonly queues = this.client('sessions', contracts.QueueService);
  readonly offers = this.client('sessions', contracts.OfferService);
  readonly questions = this.client('sessions', contracts.QuestionService);
  readonly attachments = this.client('sessions', contracts.AttachmentService);
  readonly transcripts = this.client('sessions', contracts.TranscriptService);
  readonly forks = this.client('sessions', contracts.ForkService);
  readonly snapshotPoints = this.client('sessions', contracts.SnapshotPointService);
  readonly snapshots = this.client('snapshots', contracts.SnapshotService);
  readonly diffs = this.client('snapshots', contracts.DiffService);
  readonly boxes = this.client('agents-runtime', contracts.BoxService);
  readonly egress = this.client('agents-runtime', contracts.EgressService);
  readonly downloads = this.client('agents-runtime', contracts.DownloadService);
  readonly mcp = this.client('mcp-gateway', contracts.McpService);
  readonly policy = this.client('policy', contracts.PolicyService);

  constructor(private readonly config: CommonConfig) {}

  operationsOf(owner: InnerServiceName): Client<typeof contracts.OperationsService> {
    return this.client(owner, contracts.OperationsService);
  }

  /** The values to mask for the caller's tenant, as they are now. */
  async secretsOf(caller: contracts.Caller): Promise<Secrets> {
    const { values } = await this.secrets.openSecretValues({}, onBehalfOf(caller));
    return learnSecrets(caller.tenantId, values);
  }

  close(): void {
    for (const connection of this.connections.values()) connection.abort();
  }

  private client<Service extends DescService>(
    owner: InnerServiceName,
    service: Service,
  ): Client<Service> {
    const baseUrl = `http://${formatHostPort(addressesIn(this.config)[owner])}`;
    const sessionManager =
      this.connections.get(owner) ??
      new Http2SessionManager(
        baseUrl,
        { pingIntervalMs: 30_000 },
        { maxSessionMemory: CONNECTION_MEMORY_MB },
      );
    this.connections.set(owner, sessionManager);
    const transport = createGrpcTransport({
      baseUrl,
      sessionManager,
      acceptCompression: [],
      interceptors: [
        (next) => (request) => {
          request.header.set('authorization', `Bearer ${this.config.SESSIONBOXER_INTERNAL_TOKEN}`);
          return next(request);
        },
      ],
    });
    return createClient(service, withRefusals(transport, owner));
  }
}

// Not an interceptor: the client would wrap what that throws in a ConnectError again.
function withRefusals(transport: Transport, owner: string): Transport {
  const translate = (error: unknown): Error => fromRpcError(ConnectError.from(error), owner);
  const rethrow = (error: unknown): never => {
    throw translate(error);
  };
  return {
    unary: (...call) => transport.unary(...call).catch(rethrow),
    stream: async (...call) => {
      const response = await transport.stream(...call).catch(rethrow);
      return { ...response, message: translating(response.message, translate) };
    },
  };
}
