import {
  Check,
  FilePen,
  FileText,
  Globe,
  type LucideIcon,
  Search,
  SquareTerminal,
  Wrench,
  X,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { DiffLines } from '../diff/diff-lines.js';
import { linesOfEdit } from '../diff/lines.js';
import { Spinner } from '../ui/states.js';
import type { EntryOf } from './blocks.js';
import { Fold } from './fold.js';
import { LongText } from './long-text.js';

const ICONS = new Map<string | undefined, LucideIcon>([
  ['execute', SquareTerminal],
  ['edit', FilePen],
  ['read', FileText],
  ['search', Search],
  ['fetch', Globe],
]);

/** Claude Code words a command's output as Markdown. */
const FENCED = /^`{3,}\w*\n(.*)\n`{3,}\s*$/s;

function indented(json: string): string {
  try {
    return JSON.stringify(JSON.parse(json), null, 2);
  } catch {
    // A very long one is cut short.
    return json;
  }
}

export function ToolCall({
  toolCall,
  text,
  isLive,
}: EntryOf<'tool_call'> & { isLive: boolean }): ReactNode {
  const { title = 'Tool call', kind, status, input } = toolCall;
  const Icon = ICONS.get(kind) ?? Wrench;
  const edit = kind === 'edit' ? linesOfEdit(text) : undefined;
  const summary = (
    <>
      <Icon />
      <span className="clipped">{title}</span>
      {status === 'completed' ? (
        <Check className="good" role="img" aria-label="Done" />
      ) : status === 'failed' ? (
        <X className="bad" role="img" aria-label="Failed" />
      ) : (
        isLive && <Spinner />
      )}
    </>
  );
  return (
    <Fold
      className="tool-call"
      summary={summary}
      isOpenAtFirst={edit !== undefined || status === 'failed'}
    >
      <div className="tool-output" role="group" aria-label={title} tabIndex={0}>
        {edit ? (
          <DiffLines lines={edit} />
        ) : (
          <>
            {input && <LongText className="mono muted" text={indented(input)} />}
            {text ? (
              <LongText className="mono" text={text.replace(FENCED, '$1')} />
            ) : (
              <p className="plain-text muted">No output.</p>
            )}
          </>
        )}
      </div>
    </Fold>
  );
}
