import type { Duplex } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import {
  CONFLICT,
  type Docker,
  execStream,
  NOT_FOUND,
  NOT_MODIFIED,
  reasonOf,
  statusOf,
  unless,
  withDeadline,
} from '@sessionboxer/docker';
import { FastPathUnavailable, HelperLost } from '../errors.js';
import type { LayersOptions } from '../model.js';
import { Conversation } from './conversation.js';
import { readProgram, STATE_DIRECTORY } from './program.js';

const MAX_IDLE = 4;
const START_ATTEMPTS = 10;
const START_RETRY_MS = 300;

/** Where the helper sees a directory of the host. */
export function inHelper(hostPath: string): string {
  return `/host${hostPath}`;
}

/** The container that reads Docker's directories. Replicas share it, each with its own processes. */
export class Helper {
  private readonly container: Docker.Container;
  private idle: Conversation[] = [];

  constructor(
    private readonly docker: Docker,
    private readonly options: LayersOptions,
    private readonly hostDirectories: readonly string[],
  ) {
    this.container = docker.getContainer(options.name);
  }

  /** Runs the job once more if the helper went away, so the job must be safe to repeat. */
  async run<T>(job: (conversation: Conversation) => Promise<T>): Promise<T> {
    try {
      return await this.runOnce(job);
    } catch (error) {
      if (!(error instanceof HelperLost)) throw error;
      this.closeIdle();
      return this.runOnce(job);
    }
  }

  /** The caller closes it. */
  async open(): Promise<Conversation> {
    for (let attempt = 1; ; attempt++) {
      try {
        if (attempt > 1) await this.start();
        return await this.connect();
      } catch (error) {
        // Missing, stopped, or being removed by another replica.
        const isAbsent = [NOT_FOUND, CONFLICT].includes(statusOf(error) ?? 0);
        if (!(isAbsent || error instanceof HelperLost) || attempt === START_ATTEMPTS) throw error;
        if (attempt > 1) await delay(START_RETRY_MS);
      }
    }
  }

  closeIdle(): void {
    for (const conversation of this.idle.splice(0)) conversation.close();
  }

  private async runOnce<T>(job: (conversation: Conversation) => Promise<T>): Promise<T> {
    this.idle = this.idle.filter(({ isOpen }) => isOpen);
    const conversation = this.idle.pop() ?? (await this.open());
    try {
      const result = await job(conversation);
      conversation.restart();
      if (this.idle.length < MAX_IDLE) this.idle.push(conversation);
      else conversation.close();
      return result;
    } catch (error) {
      conversation.close();
      throw error;
    }
  }

  private async connect(): Promise<Conversation> {
    const { command, source } = await readProgram();
    const conversation = new Conversation(
      this.tiedToContainer(await execStream(this.container, command)),
    );
    try {
      await conversation.greet(source);
      return conversation;
    } catch (error) {
      conversation.close();
      throw error;
    }
  }

  /** Docker may leave an exec's stream open for good when its container is removed. */
  private tiedToContainer(stream: Duplex): Duplex {
    const watch = new AbortController();
    const end = (): void => void stream.destroy();
    this.container.wait({ abortSignal: watch.signal }).then(end, end);
    return stream.once('close', () => watch.abort());
  }

  private async start(): Promise<void> {
    const { name, labels } = this.options;
    try {
      await withDeadline(this.docker.createVolume({ Name: name, Labels: labels }));
      await withDeadline(this.docker.createContainer(this.definition())).catch(unless(CONFLICT));
      await withDeadline(this.container.start()).catch(unless(NOT_MODIFIED, NOT_FOUND, CONFLICT));
    } catch (error) {
      if (statusOf(error) === undefined) throw error;
      throw new FastPathUnavailable(`Docker cannot start the snapshot helper: ${reasonOf(error)}`);
    }
  }

  private definition(): Docker.ContainerCreateOptions {
    const { name, labels, helperImage } = this.options;
    const hostMounts = this.hostDirectories.map((path): Docker.MountSettings => ({
      Type: 'bind',
      Source: path,
      Target: inHelper(path),
      ReadOnly: true,
    }));
    return {
      name,
      Image: helperImage,
      Entrypoint: ['sleep', 'infinity'],
      User: '0',
      Labels: labels,
      StopSignal: 'SIGKILL',
      HostConfig: {
        NetworkMode: 'none',
        ReadonlyRootfs: true,
        // To see which files a box's processes have open or mapped.
        PidMode: 'host',
        CapDrop: ['ALL'],
        // Without SYS_ADMIN, overlayfs's own attributes silently read as absent.
        CapAdd: ['DAC_READ_SEARCH', 'SYS_PTRACE', 'SYS_ADMIN'],
        SecurityOpt: ['no-new-privileges'],
        Mounts: [{ Type: 'volume', Source: name, Target: STATE_DIRECTORY }, ...hostMounts],
      },
    };
  }
}
