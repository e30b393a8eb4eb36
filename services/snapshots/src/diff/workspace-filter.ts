import { WORKSPACE } from '@sessionboxer/link';
import ignore, { type Ignore } from 'ignore';

const NEVER_SHOWN = ['.git', '.sessionboxer'];

/** Tells the paths of the workspace that no `.gitignore` above them leaves out. */
export class WorkspaceFilter {
  private readonly rules = new Map<string, Ignore>();

  /** `gitignoreIn` gives the text of a directory's `.gitignore`, or nothing. */
  constructor(private readonly gitignoreIn: (directory: string) => Promise<string>) {}

  /** `isDirectory` matters for patterns that end in a slash. */
  async shows(path: string, isDirectory: boolean): Promise<boolean> {
    if (!path.startsWith(`${WORKSPACE}/`)) return false;
    const names = path.slice(WORKSPACE.length + 1).split('/');
    if (names.some((name) => NEVER_SHOWN.includes(name))) return false;
    // From the top: git does not look inside a directory that is left out.
    for (let length = 1; length <= names.length; length++) {
      if (await this.leavesOut(names.slice(0, length), length < names.length || isDirectory))
        return false;
    }
    return true;
  }

  /** The nearest file that has a say decides. */
  private async leavesOut(names: string[], isDirectory: boolean): Promise<boolean> {
    for (let depth = names.length - 1; depth >= 0; depth--) {
      const rules = await this.rulesIn([WORKSPACE, ...names.slice(0, depth)].join('/'));
      const { ignored, unignored } = rules.test(
        names.slice(depth).join('/') + (isDirectory ? '/' : ''),
      );
      if (ignored || unignored) return ignored;
    }
    return false;
  }

  private async rulesIn(directory: string): Promise<Ignore> {
    const rules =
      this.rules.get(directory) ??
      ignore({ ignorecase: false, allowRelativePaths: true }).add(
        await this.gitignoreIn(directory),
      );
    this.rules.set(directory, rules);
    return rules;
  }
}
