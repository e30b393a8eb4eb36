import type { Shapes } from '@sessionboxer/sdk';
import type { ReactNode } from 'react';
import type { Filled } from '../ui/filled.js';
import { Input, TextArea } from '../ui/form.js';

/** A program that runs in the box. */
export function CommandFields(): ReactNode {
  return (
    <>
      <Input label="Command" name="command" className="mono" required placeholder="npx" />
      <TextArea label="Arguments" name="args" className="mono" hint="One to a line." />
      <TextArea
        label="Variables"
        name="variables"
        className="mono"
        hint="One NAME=value to a line."
      />
    </>
  );
}

export function commandIn(filled: Filled): Shapes['AgentCommand'] {
  return {
    command: filled.text('command'),
    args: filled.lines('args'),
    env: filled.pairs('variables'),
  };
}
