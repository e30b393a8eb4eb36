import { Inject, Injectable } from '@nestjs/common';
import { connectDocker, type Docker, INSTALLATION_LABEL, withDeadline } from '@sessionboxer/docker';
import { CONFIG, Readiness } from '@sessionboxer/service-kit';
import type { RuntimeConfig } from '../config.js';

/** The Docker engine, and how this installation marks its things there. */
@Injectable()
export class Engine {
  readonly docker: Docker;
  readonly labels: Readonly<Record<string, string>>;
  readonly labelFilter: string;
  private readonly installation: string;

  constructor(@Inject(CONFIG) config: RuntimeConfig, readiness: Readiness) {
    this.docker = connectDocker(config.DOCKER_HOST);
    this.installation = config.SESSIONBOXER_INSTALLATION;
    this.labels = { [INSTALLATION_LABEL]: this.installation };
    this.labelFilter = `${INSTALLATION_LABEL}=${this.installation}`;
    readiness.require('Docker', () => withDeadline(this.docker.ping(), 5_000));
  }

  nameOf(thing: string): string {
    return `sessionboxer-${this.installation}-${thing}`;
  }
}
