import type { Duplex } from 'node:stream';
import { create, type DescService, type MessageInitShape } from '@bufbuild/protobuf';
import { type Client, createClient, encodeBinaryHeader } from '@connectrpc/connect';
import * as contracts from '@sessionboxer/contracts';
import { addressesIn, type CommonConfig } from '../config/common-config.js';
import { learnSecrets, recallSecrets } from '../masking/known-secrets.js';
import type { Secrets } from '../masking/secrets.js';
import type { InnerServiceName } from '../service-names.js';
import { headersFor, onBehalfOf } from './call.js';
import { PIPE_REQUEST_HEADER } from './pipes.js';
import { ServiceConnection } from './service-connection.js';

/** Typed clients of the other services. A call that is refused rejects with the `Refusal`. */
export class Services {
  private readonly connections = new Map<InnerServiceName, ServiceConnection>();

  readonly tenants = this.client('tenants', contracts.TenantService);
  readonly access = this.client('tenants', contracts.AccessService);
  readonly team = this.client('tenants', contracts.TeamService);
  readonly settings = this.client('tenants', contracts.SettingsService);
  readonly credentials = this.client('tenants', contracts.CredentialService);
  readonly agents = this.client('tenants', contracts.AgentService);
  readonly agentSetup = this.client('tenants', contracts.AgentSetupService);
  readonly secrets = this.client('tenants', contracts.SecretService);
  readonly masterKey = this.client('tenants', contracts.MasterKeyService);
  readonly hostKeys = this.client('tenants', contracts.HostKeyService);
  readonly sessions = this.client('sessions', contracts.SessionService);
  readonly turns = this.client('sessions', contracts.TurnService);
  readonly queues = this.client('sessions', contracts.QueueService);
  readonly offers = this.client('sessions', contracts.OfferService);
  readonly questions = this.client('sessions', contracts.QuestionService);
  readonly attachments = this.client('sessions', contracts.AttachmentService);
  readonly transcripts = this.client('sessions', contracts.TranscriptService);
  readonly forks = this.client('sessions', contracts.ForkService);
  readonly peers = this.client('sessions', contracts.PeerService);
  readonly quotas = this.client('sessions', contracts.QuotaService);
  readonly usage = this.client('sessions', contracts.UsageService);
  readonly context = this.client('sessions', contracts.ContextService);
  readonly verifications = this.client('sessions', contracts.VerificationService);
  readonly snapshotPoints = this.client('sessions', contracts.SnapshotPointService);
  readonly snapshots = this.client('snapshots', contracts.SnapshotService);
  readonly diffs = this.client('snapshots', contracts.DiffService);
  readonly images = this.client('snapshots', contracts.ImageService);
  readonly jobs = this.client('snapshots', contracts.JobService);
  readonly hosts = this.client('agents-runtime', contracts.HostService);
  readonly fleet = this.client('agents-runtime', contracts.FleetService);
  readonly capabilities = this.client('agents-runtime', contracts.CapabilityService);
  readonly boxes = this.client('agents-runtime', contracts.BoxService);
  readonly egress = this.client('agents-runtime', contracts.EgressService);
  readonly downloads = this.client('agents-runtime', contracts.DownloadService);
  readonly uploads = this.client('agents-runtime', contracts.UploadService);
  readonly workbench = this.client('agents-runtime', contracts.WorkbenchService);
  readonly mcp = this.client('mcp-gateway', contracts.McpService);
  readonly policy = this.client('policy', contracts.PolicyService);
  readonly deeds = this.client('policy', contracts.DeedService);
  readonly approvals = this.client('policy', contracts.ApprovalService);
  readonly schedules = this.client('automations', contracts.ScheduleService);
  readonly notifications = this.client('automations', contracts.NotificationService);
  readonly bell = this.client('automations', contracts.BellService);
  readonly push = this.client('automations', contracts.PushService);
  readonly webhooks = this.client('automations', contracts.WebhookService);
  readonly pulls = this.client('automations', contracts.PullService);
  readonly githubHook = this.client('automations', contracts.GitHubHookService);

  constructor(private readonly config: CommonConfig) {}

  operationsOf(owner: InnerServiceName): Client<typeof contracts.OperationsService> {
    return this.client(owner, contracts.OperationsService);
  }

  auditOf(owner: InnerServiceName): Client<typeof contracts.AuditService> {
    return this.client(owner, contracts.AuditService);
  }

  touchesOf(owner: InnerServiceName): Client<typeof contracts.TouchService> {
    return this.client(owner, contracts.TouchService);
  }

  /** A pipe to a part of a box's workbench. It lasts until the signal aborts, or either end closes. */
  openDoor(
    door: MessageInitShape<typeof contracts.DoorSchema>,
    caller: contracts.Caller,
    signal: AbortSignal,
  ): Promise<Duplex> {
    const { DoorSchema } = contracts;
    const request = encodeBinaryHeader(create(DoorSchema, door), DoorSchema);
    const headers = { ...headersFor(caller), [PIPE_REQUEST_HEADER]: request };
    return this.connectionTo('agents-runtime').openPipe(DoorSchema.typeName, headers, signal);
  }

  /** The values to mask for the caller's tenant, as they are now. */
  async secretsOf(caller: contracts.Caller, vaultStamp?: string): Promise<Secrets> {
    return (
      recallSecrets(caller.tenantId, vaultStamp) ??
      learnSecrets(caller.tenantId, await this.secrets.openSecretValues({}, onBehalfOf(caller)))
    );
  }

  close(): void {
    for (const connection of this.connections.values()) connection.close();
  }

  private client<Service extends DescService>(
    owner: InnerServiceName,
    service: Service,
  ): Client<Service> {
    return createClient(service, this.connectionTo(owner));
  }

  private connectionTo(owner: InnerServiceName): ServiceConnection {
    const { SESSIONBOXER_INTERNAL_TOKEN: token } = this.config;
    const connection =
      this.connections.get(owner) ??
      new ServiceConnection(owner, addressesIn(this.config)[owner], token);
    this.connections.set(owner, connection);
    return connection;
  }
}
