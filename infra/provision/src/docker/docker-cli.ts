import { z } from 'zod';
import type { Environment } from '../directories.js';
import { type Command, type Limits, run } from '../system/command.js';

const QUERY_TIMEOUT_MS = 30_000;

const NODE_ARCHITECTURES = { amd64: 'x64', arm64: 'arm64' } as const;
const engineArchitecture = z.enum(['amd64', 'arm64'], {
  error: 'Boxes need a Docker engine on amd64 or arm64.',
});

export type Architecture = (typeof NODE_ARCHITECTURES)[keyof typeof NODE_ARCHITECTURES];

/** Set-up uses the `docker` command, which knows the user's registry log-ins and builder. */
export class DockerCli {
  constructor(
    private readonly program: string,
    readonly host: string,
    private readonly env: Environment,
  ) {}

  command(args: readonly string[], extraEnv: Environment = {}): Command {
    const env = { ...this.env, ...extraEnv, DOCKER_HOST: this.host, DOCKER_CONTEXT: undefined };
    return { program: this.program, args, env };
  }

  async run(args: readonly string[], limits?: Limits): Promise<string> {
    return (await run(this.command(args), limits)).trim();
  }

  /** Rejects if the engine does not answer. */
  async ping(): Promise<void> {
    await this.query('version', '--format', '{{.Server.Version}}');
  }

  async architecture(): Promise<Architecture> {
    const name = await this.query('version', '--format', '{{.Server.Arch}}');
    return NODE_ARCHITECTURES[engineArchitecture.parse(name)];
  }

  async hasImage(reference: string): Promise<boolean> {
    return (await this.query('image', 'ls', '--quiet', reference)) !== '';
  }

  async hasBridgeNetwork(): Promise<boolean> {
    const names = await this.query('network', 'ls', '--format', '{{.Name}}');
    return names.split('\n').includes('bridge');
  }

  private query(...args: string[]): Promise<string> {
    return this.run(args, { timeoutMs: QUERY_TIMEOUT_MS });
  }
}
