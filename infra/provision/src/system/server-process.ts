import { spawn } from 'node:child_process';
import { closeSync, mkdirSync, openSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Setup } from '../setup.js';
import { SetupError } from '../setup-error.js';
import { type Command, lastLines } from './command.js';
import { readIfPresent } from './private-file.js';
import { type ProcessRecord, saveRecord, stopAndForget } from './process-records.js';
import { findProcess } from './process-table.js';
import { waitFor } from './wait-for.js';

const READY_TIMEOUT_MS = 180_000;
const STOP_TIMEOUT_MS = 60_000;
const RESTART_DELAY_MS = 1_000;
const RESTART_WINDOW_MS = 60_000;
const MOST_RESTARTS_IN_WINDOW = 5;

export interface ServerSpec extends Command {
  /** Also names its log file. */
  readonly name: string;
  readonly stopSignal?: ProcessRecord['stopSignal'];
  /** Writes to our own output, not to a log file. */
  readonly sharesOutput?: boolean;
}

/**
 * A long-running child. It has a process group of its own, so that Ctrl-C reaches it only through
 * the undo stack, in its turn. Once it has been ready it is restarted if it dies.
 */
export class ServerProcess {
  private static launched = 0;

  private readonly order = ServerProcess.launched++;
  private readonly logPath: string;
  private phase: 'starting' | 'ready' | 'stopped' = 'starting';
  private record?: ProcessRecord;
  private restartTimesMs: number[] = [];
  private restartTimer?: NodeJS.Timeout;

  private constructor(
    private readonly setup: Setup,
    private readonly spec: ServerSpec,
  ) {
    this.logPath = join(setup.stateDir, 'logs', `${spec.name}.log`);
  }

  static launch(setup: Setup, spec: ServerSpec): ServerProcess {
    setup.signal.throwIfAborted();
    const server = new ServerProcess(setup, spec);
    if (!spec.sharesOutput) {
      mkdirSync(dirname(server.logPath), { recursive: true, mode: 0o700 });
      writeFileSync(server.logPath, '', { mode: 0o600 });
    }
    setup.undo.defer(() => server.stop());
    server.spawn();
    return server;
  }

  /** `probe` rejects until the server answers. */
  async ready(probe: () => Promise<unknown>): Promise<void> {
    const what = `${this.spec.name} to start`;
    await waitFor({ what, timeoutMs: READY_TIMEOUT_MS, signal: this.setup.signal }, probe);
    if (this.phase === 'starting') this.phase = 'ready';
  }

  async stop(): Promise<void> {
    this.phase = 'stopped';
    clearTimeout(this.restartTimer);
    if (this.record) await stopAndForget(this.setup.stateDir, this.record);
  }

  private spawn(): void {
    const { name, program, args, env = this.setup.env, user, descriptors = [] } = this.spec;
    const log = this.spec.sharesOutput ? undefined : openSync(this.logPath, 'a');
    const child = spawn(program, args, {
      ...user,
      env,
      cwd: this.spec.cwd,
      detached: true,
      stdio: ['ignore', log ?? 'inherit', log ?? 'inherit', ...descriptors],
    });
    if (log !== undefined) closeSync(log);
    child.once('error', (error) => this.ended(error.message));
    child.once('exit', (code, signal) => this.ended(signal ?? `exit code ${String(code)}`));

    const found = child.pid === undefined ? undefined : findProcess(child.pid);
    if (!found) return;
    this.record = {
      name,
      pid: found.pid,
      started: found.started,
      order: this.order,
      stopSignal: this.spec.stopSignal ?? 'SIGTERM',
      stopTimeoutMs: STOP_TIMEOUT_MS,
    };
    saveRecord(this.setup.stateDir, this.record);
  }

  private ended(how: string): void {
    if (this.phase === 'stopped' || this.setup.signal.aborted) return;
    const nowMs = performance.now();
    this.restartTimesMs = this.restartTimesMs.filter((atMs) => nowMs - atMs < RESTART_WINDOW_MS);
    if (this.phase === 'ready' && this.restartTimesMs.length < MOST_RESTARTS_IN_WINDOW) {
      this.restartTimesMs.push(nowMs);
      this.setup.progress.say(`${this.spec.name} ended (${how}). Starting it again.`);
      this.restartTimer = setTimeout(() => this.spawn(), RESTART_DELAY_MS);
      return;
    }
    const problem = this.phase === 'ready' ? 'keeps ending' : 'did not start';
    const evidence = this.spec.sharesOutput
      ? 'Its output is above.'
      : `The end of ${this.logPath}:\n${lastLines(readIfPresent(this.logPath) ?? '')}`;
    this.setup.fail(new SetupError(`${this.spec.name} ${problem} (${how}). ${evidence}`));
  }
}
