import { type Docker, NOT_FOUND, statusOf, withDeadline } from '@sessionboxer/docker';
import { entries } from 'tar';

/** On the containers made here, so that one that a crash leaves behind can be found. */
export const READER_LABEL = 'sessionboxer.reader';
export const MAX_FILE_BYTES = 1024 * 1024;

export type FileContent = Uint8Array | 'absent' | 'too large' | 'not a file';

/** Reads files of an image, through a container that never starts. Docker keeps links inside it. */
export class ImageFiles implements AsyncDisposable {
  private container?: Promise<Docker.Container>;

  constructor(
    private readonly docker: Docker,
    private readonly image: string,
    private readonly installation: string,
  ) {}

  async read(path: string): Promise<FileContent> {
    this.container ??= withDeadline(
      this.docker.createContainer({
        Image: this.image,
        Cmd: ['true'],
        Labels: { [READER_LABEL]: this.installation },
        HostConfig: { NetworkMode: 'none' },
      }),
    );
    const container = await this.container;
    const done = new AbortController();
    try {
      return await withDeadline(
        container.getArchive({ path, abortSignal: done.signal }).then(firstFileIn),
      );
    } catch (error) {
      // Docker answers 500 if a parent of the path is a file.
      if (statusOf(error) === NOT_FOUND || /not a directory/.test(String(error))) return 'absent';
      throw error;
    } finally {
      done.abort();
    }
  }

  async [Symbol.asyncDispose](): Promise<void> {
    const container = await this.container?.catch(() => undefined);
    if (container) await withDeadline(container.remove({ force: true, v: true }));
  }
}

async function firstFileIn(archive: NodeJS.ReadableStream): Promise<FileContent> {
  archive.on('error', () => undefined);
  for await (const entry of entries(chunksOf(archive))) {
    if (entry.type !== 'File') return 'not a file';
    return entry.size > MAX_FILE_BYTES
      ? 'too large'
      : Buffer.concat(await Array.fromAsync(entry.body));
  }
  return 'absent';
}

async function* chunksOf(stream: NodeJS.ReadableStream): AsyncGenerator<Uint8Array> {
  for await (const chunk of stream) yield Buffer.from(chunk);
}
