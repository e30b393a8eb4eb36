import type { ReactNode } from 'react';
import { useAction } from '../api/use-action.js';
import { Button } from './button.js';

interface Props {
  readonly verb?: string;
  readonly what: string;
  readonly consequence: string;
  readonly remove: () => Promise<unknown>;
}

/** For a row of a table. It asks first. */
export function RemoveButton({ verb = 'Remove', what, consequence, remove }: Props): ReactNode {
  const removing = useAction(remove, () => ({
    title: `${verb} ${what}?`,
    text: consequence,
    verb,
  }));
  return (
    <Button look="quiet" aria-label={`${verb} ${what}`} onClick={() => removing.run()}>
      {verb}
    </Button>
  );
}
