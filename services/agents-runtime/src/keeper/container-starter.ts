import {
  type BoxSource,
  hasGuest,
  isFinalRefusal,
  messageOf,
  present,
} from '@sessionboxer/contracts';
import {
  isFromStoppingEngine,
  NOT_FOUND,
  reasonOf,
  ReportedFailure,
  statusOf,
} from '@sessionboxer/docker';
import { containerCreated } from '../box/box-commands.js';
import { BoxFault } from '../box/box-fault.js';
import type { Box } from '../box/box.js';
import type { ContainerId, ContainerState } from '../docker/containers.js';
import type { BoxLog } from './box-log.js';
import type { KeeperTools } from './keeper-tools.js';

/** The engine stopped it in good order, or found it dead after the machine went down. */
const EXIT_CODES_OF_A_RESTART = [0, 143, 255];
/** How long a new box waits for an engine that does not answer. One that has started waits on. */
const ENGINE_PATIENCE_MS = 30_000;
const IMAGE_PATIENCE_MS = 30 * 60_000;

/** Gets a box's container to run, or says why it cannot. */
export class ContainerStarter {
  private awaitsFirstReady = false;
  private silentSince?: number;
  private imageAwaitedSince?: number;
  private networkIsDue = true;

  constructor(
    private readonly tools: KeeperTools,
    private readonly log: BoxLog,
  ) {}

  /** From here on, an exit is no longer a failure to start. */
  settle(): void {
    this.awaitsFirstReady = false;
    this.imageAwaitedSince = undefined;
  }

  settingsChanged(): void {
    this.networkIsDue = true;
  }

  /** For a container that runs. */
  async updateNetwork(box: Box): Promise<void> {
    if (this.networkIsDue) await this.joinNetwork(box);
  }

  /** Until its container exists, a box leaves a host that has fallen silent. */
  async ensurePlaced(box: Box): Promise<Box> {
    if (box.hasContainer || (await this.tools.engines.isUp(box.host))) return box;
    return this.tools.placer.place(this.log, box);
  }

  /** False if it has to be asked again shortly. */
  async ensureRunning(box: Box): Promise<boolean> {
    const state = await this.inspect(box);
    if (state.is === 'running' || state.is === 'paused') return state.is === 'running';
    this.refuseIfBroken(box, state);

    const source = present(box.source, 'source');
    const id = this.log.containerOf(box);
    try {
      if (state.is === 'missing' && !(await this.create(id, source))) return false;
      await Promise.all([
        box.hasContainer || this.recordContainer(id, source),
        this.joinNetwork(box),
      ]);
      return (this.awaitsFirstReady = await this.tools.containers.start(id));
    } catch (error) {
      const isVerdict = statusOf(error) !== undefined || error instanceof ReportedFailure;
      if (!isVerdict || isFromStoppingEngine(error)) throw error;
      const remedy = statusOf(error) === NOT_FOUND ? 'pull or build the image' : 'mend that';
      throw new BoxFault(
        `Docker could not start the box: ${reasonOf(error)}. Ask the operator to ${remedy}, then resume the session.`,
      );
    }
  }

  /** False while the image is on its way to the host. */
  private async create(id: ContainerId, source: BoxSource): Promise<boolean> {
    const create = (): Promise<void> => this.tools.containers.create(this.log.tenantId, id, source);
    try {
      await create();
    } catch (error) {
      // Where a guest may run is the operator's to say, who holds its licence.
      if (statusOf(error) !== NOT_FOUND || hasGuest(source.environment)) throw error;
      this.limitWaitForImage();
      const supply = await this.tools.stock
        .supply(this.log.caller(), id.host, source.image)
        .catch(refuseStart);
      if (supply === 'nowhere') throw error;
      if (supply === 'coming') return false;
      await create();
    }
    return true;
  }

  private async recordContainer(id: ContainerId, { image }: BoxSource): Promise<void> {
    const defaults = await this.tools.containers.defaultsOf(id, image);
    await this.log.record(containerCreated(id.generation, defaults));
  }

  private limitWaitForImage(): void {
    this.imageAwaitedSince ??= performance.now();
    if (performance.now() - this.imageAwaitedSince < IMAGE_PATIENCE_MS) return;
    throw new BoxFault(
      "The box's image has not reached its host in half an hour. Ask the operator to check the registry, then resume the session.",
    );
  }

  private async joinNetwork(box: Box): Promise<void> {
    // First, so that a change during the work is not forgotten.
    this.networkIsDue = false;
    try {
      await this.tools.networks.join(this.log.tenantId, this.log.containerOf(box));
    } catch (error) {
      this.networkIsDue = true;
      throw error;
    }
  }

  private async inspect(box: Box): Promise<ContainerState> {
    try {
      const state = await this.tools.containers.stateOf(this.log.containerOf(box));
      this.silentSince = undefined;
      return state;
    } catch (error) {
      this.silentSince ??= performance.now();
      if (box.actual !== 'pending' || performance.now() - this.silentSince < ENGINE_PATIENCE_MS)
        throw error;
      throw new BoxFault(
        `Docker is not answering (${messageOf(error)}). Ask the operator to start it, then resume the session.`,
      );
    }
  }

  private refuseIfBroken({ hasContainer, actual }: Box, state: ContainerState): void {
    if (state.is === 'missing' && hasContainer) {
      throw new BoxFault(
        "The box's container was removed from Docker, and its files with it. Fork from a snapshot, or start a new session.",
      );
    }
    if (state.is !== 'down') return;
    const crashed = actual === 'started' && !EXIT_CODES_OF_A_RESTART.includes(state.exitCode);
    if (!crashed && !this.awaitsFirstReady) return;
    const cause = state.outOfMemory ? 'ran out of memory' : `exited with code ${state.exitCode}`;
    throw new BoxFault(
      `The box ${cause}. Its files are kept: resume the session to start it again.`,
    );
  }
}

function refuseStart(error: unknown): never {
  if (!isFinalRefusal(error)) throw error;
  throw new BoxFault(`${error.message} Then resume the session.`);
}
