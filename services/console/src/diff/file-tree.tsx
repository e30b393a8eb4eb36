import type { Shapes } from '@sessionboxer/sdk';
import { Folder } from 'lucide-react';
import type { ReactNode } from 'react';
import { Fold } from '../chat/fold.js';

const LETTERS = { added: 'A', changed: 'M', removed: 'D' };
const MAX_OPEN_AT_FIRST = 200;

interface Props {
  readonly changes: readonly Shapes['Change'][];
  /** How many parts of their paths the changes share with the folder above. */
  readonly depth?: number;
  readonly chosen?: string;
  readonly choose: (path: string) => void;
}

export function FileTree({ changes, depth = 1, chosen, choose }: Props): ReactNode {
  const branches = [...Map.groupBy(changes, ({ path }) => path.split('/')[depth] ?? '')];
  return (
    <ul>
      {branches.map(([name, all]) => {
        const below = all.filter(({ path }) => path.split('/').length > depth + 1);
        const [own] = all;
        return (
          <li key={name}>
            {below.length > 0 ? (
              <Fold
                isOpenAtFirst={below.length <= MAX_OPEN_AT_FIRST || branches.length === 1}
                summary={
                  <>
                    <Folder /> <span className="clipped">{name}</span>
                  </>
                }
              >
                <FileTree changes={below} depth={depth + 1} chosen={chosen} choose={choose} />
              </Fold>
            ) : (
              own && (
                <button
                  type="button"
                  className="file"
                  aria-current={own.path === chosen}
                  title={own.path}
                  onClick={() => choose(own.path)}
                >
                  <span className="letter" data-kind={own.kind} role="img" aria-label={own.kind}>
                    {LETTERS[own.kind]}
                  </span>
                  <span className="clipped">{name}</span>
                </button>
              )
            )}
          </li>
        );
      })}
    </ul>
  );
}
