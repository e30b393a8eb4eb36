import type { ReactNode } from 'react';
import { useCan } from '../api/queries.js';
import { LinkButton } from '../ui/button.js';

/** An error names its remedy. This gives a button for the remedies that have a page. */
export function NextStep({ error, sessionId }: { error: string; sessionId: string }): ReactNode {
  const here = `/sessions/${sessionId}`;
  const steps = [
    [/Rebuild Sandbox/, 'Open Snapshots', `${here}/snapshots`],
    [/usage limit/i, 'Fork to another agent', `${here}/fork?conversation=new`],
    [/credential/i, 'Check the credential', '/settings/agents'],
    [/\bmodel\b.*\b(choose|one of)|\boptions?\b/is, 'Change the model', `${here}/advanced`],
  ] as const;
  const step = steps.find(([words]) => words.test(error));
  return useCan('member') && step && <LinkButton to={step[2]}>{step[1]}</LinkButton>;
}
