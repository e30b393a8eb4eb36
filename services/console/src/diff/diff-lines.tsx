import './diff.css';
import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button.js';
import { counted } from '../ui/format.js';
import type { Line } from './lines.js';

const LINES_AT_ONCE = 500;
const SIGNS = { added: '+', removed: '−', same: '', heading: '' };

export function DiffLines({ lines }: { lines: readonly Line[] }): ReactNode {
  const [limit, setLimit] = useState(LINES_AT_ONCE);
  const isNumbered = lines.some(({ before, after }) => (before ?? after) !== undefined);
  return (
    <div className="diff mono">
      {lines.slice(0, limit).map(({ kind, text, before, after }, index) => (
        <div key={index} data-kind={kind}>
          {isNumbered && (
            <>
              <span className="number">{before}</span>
              <span className="number">{after}</span>
            </>
          )}
          <span className="sign">{SIGNS[kind]}</span>
          <span className="line">{text}</span>
        </div>
      ))}
      {lines.length > limit && (
        <Button onClick={() => setLimit(limit * 4)}>
          Show more of {counted(lines.length - limit, 'line')}
        </Button>
      )}
    </div>
  );
}
