import { Refusal, type Repository } from '@sessionboxer/contracts';

const GITHUB_COM = 'https://github.com';
const REPOSITORY_PATH = /^\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/*$/;
const GIT_PATH = /^\/([\w.-]+\/[\w.-]+?)(?:\.git)?\/(info\/refs|git-upload-pack|git-receive-pack)$/;

/** What a session may use the tenant's GitHub token for. */
export interface GitHubScope {
  /** Of the web site, which also serves git. */
  readonly origin: string;
  /** Each as `owner/name`, spelled as in the session. */
  readonly repos: readonly string[];
}

/** Unset if none of the repositories is on that GitHub. `baseUrl` may be its site or its API. */
export function scopeOf(
  baseUrl: string | undefined,
  repos: readonly Pick<Repository, 'url'>[],
): GitHubScope | undefined {
  const site = new URL(baseUrl ?? GITHUB_COM);
  if (hasApiHost(site.hostname.replace(/^api\./, '')))
    site.hostname = site.hostname.replace(/^api\./, '');
  const names = repos
    .map(({ url }) => new URL(url))
    .filter(({ origin }) => origin === site.origin)
    .flatMap(({ pathname }) => REPOSITORY_PATH.exec(pathname)?.[1] ?? []);
  return names.length > 0 ? { origin: site.origin, repos: [...new Set(names)] } : undefined;
}

export function covers({ repos }: GitHubScope, nameWithOwner: string): boolean {
  // Outside ASCII, another letter can have the same lower case.
  return (
    /^[ -~]+$/.test(nameWithOwner) &&
    repos.some((it) => it.toLowerCase() === nameWithOwner.toLowerCase())
  );
}

/** How git in the box addresses the site: without TLS, so that the proxy can add the token. */
export function plainOrigin({ origin }: GitHubScope): string {
  return new URL(origin.replace(/^https:/, 'http:')).origin;
}

export function isGitRequest(method: string | undefined, { pathname }: URL): boolean {
  const [, , service] = GIT_PATH.exec(pathname) ?? [];
  return service !== undefined && method === (service === 'info/refs' ? 'GET' : 'POST');
}

/** Where a request of git goes with the token, if it is for one of the session's repositories. */
export function gitTarget(
  scope: GitHubScope,
  { origin, pathname, search }: URL,
): { url: URL; repo: string } | undefined {
  const [, repo] = GIT_PATH.exec(pathname) ?? [];
  if (origin !== plainOrigin(scope) || repo === undefined || !covers(scope, repo)) return undefined;
  return { url: new URL(scope.origin + pathname + search), repo };
}

/** The path within the API, if the request of `gh` is for this GitHub's. It leaves out the port. */
export function apiPath({ origin }: GitHubScope, { hostname, pathname }: URL): string | undefined {
  const site = new URL(origin).hostname;
  if (hasApiHost(site) && hostname === `api.${site}`) return pathname;
  if (hostname !== site) return undefined;
  return pathname === '/api/graphql' ? '/graphql' : /^\/api\/v3(\/.*)$/.exec(pathname)?.[1];
}

export function apiUrl({ origin }: GitHubScope, path: string): URL {
  const { protocol, host, hostname } = new URL(origin);
  if (hasApiHost(hostname)) return new URL(`${protocol}//api.${host}${path}`);
  return new URL(`${origin}/api${path === '/graphql' ? '' : '/v3'}${path}`);
}

export function outOfScope({ repos }: GitHubScope, what: string): Refusal {
  const message = `${what} The GitHub token is lent only for the code, pull requests and issues of this session's repositories: ${repos.join(', ')}.`;
  return new Refusal('forbidden', 'github_refused', message);
}

/** GitHub's own installations. An Enterprise Server has its API under a path. */
function hasApiHost(site: string): boolean {
  return site === 'github.com' || /^[^.]+\.ghe\.com$/.test(site);
}
