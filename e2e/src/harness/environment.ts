import { mkdtemp, readdir, readFile, rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Circus } from '@jest/types';
import { TestEnvironment } from 'jest-environment-node';

const LINES_SHOWN = 30;
const LINE_CHARS_SHOWN = 600;

/**
 * Gives a spec file a folder for its programs' logs, and adds to each failure what they logged
 * during that test. The folder is kept only after a failure.
 */
export default class LogKeepingEnvironment extends TestEnvironment {
  private folder = '';
  private bytesBeforeTest = new Map<string, number>();
  private hasFailed = false;

  override async setup(): Promise<void> {
    await super.setup();
    this.folder = await mkdtemp(join(tmpdir(), 'sessionboxer-e2e-logs-'));
    this.global.process.env.SESSIONBOXER_TEST_LOGS = this.folder;
  }

  override async teardown(): Promise<void> {
    if (!this.hasFailed) await rm(this.folder, { recursive: true, force: true });
    await super.teardown();
  }

  async handleTestEvent(event: Circus.Event): Promise<void> {
    if (event.name === 'hook_failure') this.hasFailed = true;
    if (event.name === 'test_started') await this.noteSizes();
    if (event.name === 'test_done' && event.test.errors.length > 0) {
      this.hasFailed = true;
      event.test.errors.push(await this.report());
    }
  }

  private async noteSizes(): Promise<void> {
    for (const name of await readdir(this.folder)) {
      this.bytesBeforeTest.set(name, (await stat(join(this.folder, name))).size);
    }
  }

  private async report(): Promise<Error> {
    const lines = [`Logged during this test (the whole logs are in ${this.folder}):`];
    for (const name of await readdir(this.folder)) {
      const log = await readFile(join(this.folder, name));
      const news = log.subarray(this.bytesBeforeTest.get(name)).toString().split('\n');
      for (const line of news.filter(Boolean).slice(-LINES_SHOWN)) {
        lines.push(`${name}: ${line.slice(0, LINE_CHARS_SHOWN)}`);
      }
    }
    const message = lines.join('\n');
    return Object.assign(new Error(message), { stack: message });
  }
}
