import { execFile } from 'node:child_process';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { type Files, Folder } from './folder.js';
import { LoopbackServer } from './loopback-server.js';

export const GIT_PATH = /^\/(.+?)(?:\.git)?(\/(?:info\/refs|git-\w+-pack))$/;
const HEAD_END = '\r\n\r\n';

/** Free of the user's own git settings. */
const GIT_ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_AUTHOR_NAME: 'Tests',
  GIT_AUTHOR_EMAIL: 'tests@example.invalid',
  GIT_COMMITTER_NAME: 'Tests',
  GIT_COMMITTER_EMAIL: 'tests@example.invalid',
};

export class Repository {
  constructor(
    readonly url: string,
    readonly folder: Folder,
  ) {}

  async git(...args: string[]): Promise<string> {
    const { stdout } = await promisify(execFile)('git', args, {
      cwd: this.folder.path,
      env: GIT_ENV,
    });
    return stdout.trim();
  }

  /** Returns the commit's id. */
  async commit(files: Files): Promise<string> {
    await this.folder.write(files);
    await this.git('add', '.');
    await this.git('commit', '--message', `Write ${Object.keys(files).join(', ')}`);
    return this.git('rev-parse', 'HEAD');
  }
}

/** Git's smart HTTP protocol, by way of its own CGI program. */
export class GitServer extends LoopbackServer {
  protected readonly repositories = new Map<string, Repository>();
  private readonly folders = new AsyncDisposableStack();

  urlOf(name: string): string {
    return `${this.url}/${name}.git`;
  }

  /** It has one commit, on `main`, and replaces any other of that name. */
  async create(name: string, files: Files): Promise<Repository> {
    const repository = new Repository(this.urlOf(name), this.folders.use(await Folder.with()));
    await repository.git('init', '--initial-branch=main');
    await repository.commit(files);
    this.repositories.set(name, repository);
    return repository;
  }

  override async close(): Promise<void> {
    await super.close();
    await this.folders.disposeAsync();
  }

  protected async answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { pathname, search } = new URL(request.url ?? '', this.url);
    const [, name = '', path = ''] = GIT_PATH.exec(pathname) ?? [];
    const repository = this.repositories.get(name);
    if (!repository) return void response.writeHead(404).end();

    const body = await buffer(request);
    const backend = promisify(execFile)('git', ['http-backend'], {
      encoding: 'buffer',
      env: {
        ...GIT_ENV,
        GIT_PROJECT_ROOT: repository.folder.path,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: request.headersDistinct['git-protocol']?.[0],
        // It takes a push only from someone.
        REMOTE_USER: request.headers.authorization && 'tests',
        REQUEST_METHOD: request.method,
        PATH_INFO: `/.git${path}`,
        QUERY_STRING: search.slice(1),
        CONTENT_TYPE: request.headers['content-type'],
        HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      },
    });
    if (body.length > 0) backend.child.stdin?.end(body);
    const { stdout } = await backend;

    const headLength = stdout.indexOf(HEAD_END);
    for (const line of stdout.subarray(0, headLength).toString().split('\r\n')) {
      const [field = '', value = ''] = line.split(': ');
      if (field === 'Status') response.statusCode = parseInt(value);
      else response.setHeader(field, value);
    }
    response.end(stdout.subarray(headLength + HEAD_END.length));
  }
}
