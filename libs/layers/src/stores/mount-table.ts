import { posix } from 'node:path';

export interface OverlayMount {
  readonly upper: string;
  /** Bottom first. */
  readonly lowers: string[];
}

function unescape(field: string): string {
  return field.replace(/\\([0-7]{3})/g, (_match, octal: string) =>
    String.fromCharCode(parseInt(octal, 8)),
  );
}

/** Finds a mount of containerd's overlay snapshotter in the text of `/proc/<pid>/mountinfo`. */
export function findOverlayMount(
  mountTable: string,
  isWanted: (mountPoint: string) => boolean,
): OverlayMount | undefined {
  for (const line of mountTable.split('\n')) {
    const [mount = '', filesystem = ''] = line.split(' - ');
    const [type, , options = ''] = filesystem.split(' ');
    if (type !== 'overlay' || !isWanted(unescape(mount.split(' ')[4] ?? ''))) continue;
    const valuesOf = (name: string): string[] =>
      options
        .split(',')
        .filter((option) => option.startsWith(`${name}=`))
        .map((option) => unescape(option.slice(name.length + 1)));
    const [upper] = valuesOf('upperdir');
    if (upper === undefined) continue;
    const topFirst = [
      ...valuesOf('lowerdir').flatMap((list) => list.split(':')),
      ...valuesOf('lowerdir+'),
    ];
    // To fit a long list into one page, containerd gives it relative to its snapshots.
    const lowers = topFirst.map((lower) => posix.resolve(upper, '../..', lower));
    return { upper, lowers: lowers.toReversed() };
  }
  return undefined;
}
