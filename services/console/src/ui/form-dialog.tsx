import { Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from './button.js';
import { CopyButton } from './copy-button.js';
import { Dialog } from './dialog.js';
import type { Filled } from './filled.js';
import { Form } from './form.js';

interface Props {
  /** On the button that opens it. */
  readonly label: string;
  readonly title?: string;
  readonly description?: string;
  readonly submit: string;
  /** For a button in a row of a table. */
  readonly quiet?: boolean;
  /** It may give a `Secret`, which is then shown for the one time that it can be. */
  readonly onSubmit: (filled: Filled) => Promise<unknown>;
  readonly children: ReactNode;
}

export class Secret {
  constructor(
    readonly value: string,
    readonly advice: string,
  ) {}
}

/** A button, and the form that it opens. */
export function FormDialog({
  label,
  title = label,
  description,
  submit,
  quiet,
  onSubmit,
  children,
}: Props): ReactNode {
  const [step, setStep] = useState<'closed' | 'open' | Secret>('closed');
  const close = (): void => setStep('closed');
  return (
    <>
      <Button
        look={quiet ? 'quiet' : 'plain'}
        icon={quiet ? undefined : Plus}
        onClick={() => setStep('open')}
      >
        {label}
      </Button>
      {step === 'open' && (
        <Dialog title={title} description={description} onClose={close}>
          <Form
            submit={submit}
            onCancel={close}
            onSubmit={(filled) =>
              onSubmit(filled).then((made) => setStep(made instanceof Secret ? made : 'closed'))
            }
          >
            {children}
          </Form>
        </Dialog>
      )}
      {typeof step === 'object' && (
        <Dialog
          title="Copy it now"
          description={`${step.advice} It is not shown again.`}
          onClose={close}
        >
          <input
            className="mono"
            aria-label="Secret"
            readOnly
            value={step.value}
            onFocus={(event) => event.currentTarget.select()}
          />
          <div className="actions">
            <CopyButton text={step.value} />
            <Button look="primary" onClick={close}>
              Done
            </Button>
          </div>
        </Dialog>
      )}
    </>
  );
}
