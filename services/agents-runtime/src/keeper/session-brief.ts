import { create } from '@bufbuild/protobuf';
import {
  agentLaunch,
  attribution,
  briefing,
  builtInAgent,
  type Launch,
  launchWith,
  type ModelProvider,
  needsCredential,
  sessionFacts,
} from '@sessionboxer/agents';
import {
  AgentTools,
  briefDigestOf,
  type Credential,
  GITHUB_CREDENTIAL,
  type Orders,
  OrdersSchema,
  type OwnMcpServer,
  present,
  type Profile,
  Refusal,
  type Repository,
  type Session,
  unlessNotFound,
} from '@sessionboxer/contracts';
import { DESKTOP_MCP, reachedFrom, SESSIONBOXER_MCP, type Site, siteOf } from '@sessionboxer/link';
import { onBehalfOf, VERSION } from '@sessionboxer/service-kit';
import { BoxFault } from '../box/box-fault.js';
import type { Box } from '../box/box.js';
import { ModelCalls } from '../egress/model-calls.js';
import type { ModelAccess } from '../egress/model-proxy.js';
import { proxyEnvironment } from '../egress/proxy-environment.js';
import { gitSettings, guestGitSettings } from '../github/git-settings.js';
import type { GitHubAccess, GitHubGrant } from '../github/github-proxy.js';
import { type GitHubScope, scopeOf } from '../github/scope.js';
import { BoxSecrets } from '../masking/box-secrets.js';
import type { BoxLog } from './box-log.js';
import type { KeeperTools } from './keeper-tools.js';
import { launchOfOwn } from './own-mcp-servers.js';

interface Brief {
  readonly digest: string;
  readonly session: Session;
  readonly profile: Profile;
  readonly launch: Launch;
  readonly variables: Record<string, string>;
  readonly github?: GitHubScope;
  readonly ownServers: readonly OwnMcpServer[];
}

/** What other services say about a box's session. It is asked for, never baked into the box. */
export class SessionBrief implements ModelAccess, GitHubAccess {
  readonly modelCalls = new ModelCalls();
  readonly secrets = new BoxSecrets(() => this.tools.services.secretsOf(this.log.caller()));
  /** As last read. 0: the box is never stopped for idleness. */
  idleSeconds = 0;
  private current?: Promise<Brief>;
  /** Of the current brief, once it has come. */
  private digest?: string;
  private agent?: string;
  private sponsorId?: string;
  private repos?: readonly Repository[];

  constructor(
    private readonly tools: KeeperTools,
    private readonly log: BoxLog,
  ) {}

  forget(): void {
    [this.current, this.digest] = [undefined, undefined];
  }

  /** So that the orders are ready when the box is. A failure shows again when they are asked for. */
  prefetch(): void {
    this.get().catch(() => undefined);
  }

  /** A turn gets the credential and the settings as they are since it was asked for. */
  renew(digest?: string): void {
    if (digest !== undefined && digest === this.digest) return;
    this.forget();
    this.prefetch();
  }

  async ordersFor({ conversationId, turn, hasEverStarted }: Box): Promise<Orders> {
    const { session, profile, launch, github, ownServers, variables } = await this.get();
    const { config } = this.tools;
    const site = siteOf(profile.environment);
    const git = (site.isGuest ? guestGitSettings : gitSettings)(profile.gitIdentity, github);
    const builtIn = profile.agentTools === AgentTools.OFF ? [] : [SESSIONBOXER_MCP];
    const inBox = [...builtIn, DESKTOP_MCP].map((server) => reachedFrom(site, server));
    const mcpServers = [...inBox, ...ownServers.map(launchOfOwn)];
    const env = { ...proxyEnvironment(site, config.SESSIONBOXER_ALLOW_PRIVATE), ...git.env };
    const mirror = config.SESSIONBOXER_AGENT_MIRROR;
    return create(OrdersSchema, {
      repos: profile.repos,
      cloned: hasEverStarted || profile.forkedFrom !== undefined,
      sessionJson: sessionJsonOf(session),
      env,
      variables,
      runFiles: git.files,
      agent: agentLaunch(launch, profile, { site, mcpServers, env, mirror }),
      conversationId,
      turn: turn?.handedOver
        ? {
            id: turn.prompt.id,
            text: turn.prompt.text,
            briefing: briefing(session.id, profile),
            notes: [...turn.notes],
            attribution: attribution(turn.prompt.author),
            handoff: turn.handoff,
            cancel: turn.cancel,
            attachments: turn.prompt.attachments,
            answers: [...(turn.answers ?? [])],
          }
        : undefined,
      silenceLimitMs: config.SESSIONBOXER_TURN_SILENCE_SECONDS * 1_000,
    });
  }

  async freshSessionJson(): Promise<string> {
    this.forget();
    return sessionJsonOf((await this.get()).session);
  }

  /** A session's agent never changes, so a model call does not depend on `sessions` being up. */
  async agentName(): Promise<string> {
    return (this.agent ??= (await this.get()).profile.agent);
  }

  async provider(): Promise<ModelProvider | undefined> {
    return builtInAgent(await this.agentName())?.provider;
  }

  async credential(): Promise<Credential> {
    return this.openCredential(await this.agentName());
  }

  /** Unset unless the tenant has a credential for a GitHub that has one of the repositories. */
  async github(): Promise<GitHubGrant | undefined> {
    const repos = this.repos ?? (await this.get()).profile.repos;
    if (repos.length === 0) return undefined;
    const credential = await this.openCredential(GITHUB_CREDENTIAL).catch(unlessNotFound);
    const scope = credential && scopeOf(credential.baseUrl, repos);
    return scope && { scope, token: credential.token };
  }

  private get(): Promise<Brief> {
    if (this.current) return this.current;
    const fetching: Promise<Brief> = this.log.trace
      .run(() => this.fetch())
      .then(
        (brief) => {
          if (this.current === fetching) this.digest = brief.digest;
          return brief;
        },
        (error: unknown) => {
          this.forget();
          throw error;
        },
      );
    return (this.current = fetching);
  }

  private async fetch(): Promise<Brief> {
    const { sessions, agentSetup } = this.tools.services;
    const opening = agentSetup.openAgentSetup({}, onBehalfOf(this.log.caller()));
    // Its failure counts only for a session that is there.
    opening.catch(() => undefined);
    const session = await sessions.getSession(
      { sessionId: this.log.sessionId },
      onBehalfOf(this.log.caller()),
    );
    const profile = present(session.profile, 'profile');
    this.agent = profile.agent;
    this.sponsorId = profile.sponsorId;
    this.repos = profile.repos;
    this.idleSeconds = profile.idleSeconds;
    // First, so that the credentials are no older than its stamp says.
    const setup = await opening.catch(blameBox);
    const [own, grant] = await Promise.all([
      this.launchOf(profile.agent, siteOf(profile.environment)),
      this.github(),
    ]).catch(blameBox);
    this.secrets.forget();
    const launch = { ...own, env: { ...setup.env, ...own.env } };
    return {
      digest: briefDigestOf(setup.vaultStamp, profile, session.snapshotCount),
      session,
      profile,
      launch,
      github: grant?.scope,
      ownServers: setup.mcpServers,
      variables: setup.env,
    };
  }

  private async launchOf(name: string, site: Site): Promise<Launch> {
    const agent = builtInAgent(name);
    if (!agent) {
      const { agents } = this.tools.services;
      const { command, args, env } = await agents.openAgentCommand(
        { name },
        onBehalfOf(this.log.caller()),
      );
      return { command, args, env };
    }
    if (!needsCredential(agent)) return agent.launch(site);
    // Without a credential the box stays up, and the model's proxy or the agent says so.
    const credential = await this.openCredential(name).catch(unlessNotFound);
    return launchWith(agent, site, credential?.token);
  }

  private openCredential(name: string): Promise<Credential> {
    return this.tools.services.credentials.openCredential(
      { name, userId: this.sponsorId },
      onBehalfOf(this.log.caller()),
    );
  }
}

function blameBox(error: unknown): never {
  if (!(error instanceof Refusal) || error.kind === 'unavailable') throw error;
  throw new BoxFault(`${error.message} Then resume the session.`);
}

function sessionJsonOf(session: Session): string {
  return `${JSON.stringify(sessionFacts(session, VERSION), null, 2)}\n`;
}
