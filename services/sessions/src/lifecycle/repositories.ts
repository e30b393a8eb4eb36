import { Refusal, type Repository } from '@sessionboxer/contracts';

const FOLDER_NAME = /^[\p{L}\p{N}_][\p{L}\p{N}._-]{0,99}$/u;
// A little stricter than git, which alone could take a leading "-" for an option.
const REF_NAME = /^(?!-|.*\.\.)[^\p{Cc}\s~^:?*[\\]+$/u;

/** The repositories as they are stored, each with the name of its folder. */
export function checkedRepositories(repos: readonly Repository[]): Repository[] {
  const checked = repos.map((repo, index) => checkedRepository(repo, `repos.${index}`));
  const twin = checked.findIndex(
    ({ name }, index) => checked.findIndex((it) => it.name === name) < index,
  );
  if (twin >= 0) {
    throw Refusal.invalidField(
      `repos.${twin}.name`,
      'another repository has this folder. Give it a name of its own.',
    );
  }
  return checked;
}

function checkedRepository(repo: Repository, field: string): Repository {
  const url = URL.parse(repo.url.trim());
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw Refusal.invalidField(
      `${field}.url`,
      'give an http or https URL, such as https://github.com/owner/name.git. A box cannot use SSH.',
    );
  }
  if (url.username || url.password) {
    throw Refusal.invalidField(
      `${field}.url`,
      'take the user and password out of the URL: git would store them in every snapshot.',
    );
  }
  if (repo.ref !== undefined && !REF_NAME.test(repo.ref)) {
    throw Refusal.invalidField(`${field}.ref`, 'give the name of a branch or tag, or a commit id.');
  }
  const name =
    repo.name ||
    (url.pathname
      .replace(/(\/?\.git)?\/*$/, '')
      .split('/')
      .at(-1) ??
      '');
  if (!FOLDER_NAME.test(name)) {
    throw Refusal.invalidField(
      `${field}.name`,
      'name its folder with letters, digits, ".", "_" and "-", starting with a letter or digit.',
    );
  }
  return { ...repo, url: url.href, name };
}
