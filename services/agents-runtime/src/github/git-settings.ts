import type { GitIdentity } from '@sessionboxer/contracts';
import { GITHUB_SOCKET, RUN_DIR } from '@sessionboxer/link';
import { type GitHubScope, plainOrigin } from './scope.js';

const PLACEHOLDER = 'added-outside-the-box';

export interface GitSettings {
  readonly env: Record<string, string>;
  /** By their paths under the run folder. */
  readonly files: Record<string, string>;
}

/**
 * What git and gh in a box are told. It is kept out of the home and the repositories, so that a
 * snapshot holds none of it and a remote keeps its real URL.
 */
export function gitSettings(
  identity: GitIdentity | undefined,
  scope: GitHubScope | undefined,
): GitSettings {
  const lines = ['[include]', 'path = /etc/gitconfig'];
  if (identity)
    lines.push('[user]', `name = ${quoted(identity.name)}`, `email = ${quoted(identity.email)}`);
  if (scope && plainOrigin(scope) !== scope.origin) {
    for (const repo of scope.repos)
      lines.push(
        `[url ${quoted(`${plainOrigin(scope)}/${repo}`)}]`,
        `insteadOf = ${quoted(`${scope.origin}/${repo}`)}`,
      );
  }
  const env = { GIT_CONFIG_SYSTEM: `${RUN_DIR}/gitconfig` };
  const files = { gitconfig: `${lines.join('\n')}\n` };
  if (!scope) return { env, files };

  const { hostname } = new URL(scope.origin);
  return {
    env: { ...env, GH_CONFIG_DIR: `${RUN_DIR}/gh`, GH_HOST: hostname, GH_NO_UPDATE_NOTIFIER: '1' },
    files: {
      ...files,
      // With a version, a newer gh does not try to rewrite these files.
      'gh/config.yml': `version: "1"\nhttp_unix_socket: ${GITHUB_SOCKET}\n`,
      'gh/hosts.yml': `${quoted(hostname)}:\n  oauth_token: ${PLACEHOLDER}\n  git_protocol: https\n`,
    },
  };
}

function quoted(text: string): string {
  return `"${text.replace(/["\\]/g, '\\$&').replace(/\p{Cc}/gu, ' ')}"`;
}
