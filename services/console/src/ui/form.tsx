import { useMutation } from '@tanstack/react-query';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { wordsOf } from '../api/client.js';
import { refresh } from '../api/use-action.js';
import { Button } from './button.js';
import { Notice, Spinner } from './states.js';

/** What was filled in, by the fields' names. */
export class Filled {
  constructor(private readonly data: FormData) {}

  exactly(name: string): string {
    const value = this.data.get(name);
    return typeof value === 'string' ? value : '';
  }

  text(name: string): string {
    return this.exactly(name).trim();
  }

  optional(name: string): string | undefined {
    return this.text(name) || undefined;
  }

  number(name: string): number | undefined {
    return this.text(name) === '' ? undefined : Number(this.text(name));
  }

  has(name: string): boolean {
    return this.data.has(name);
  }

  all(name: string): string[] {
    return this.data.getAll(name).filter((it) => typeof it === 'string');
  }

  lines(name: string): string[] {
    return this.text(name)
      .split('\n')
      .map((line) => line.trim())
      .filter(Boolean);
  }

  /** From lines such as `NAME=value` or `Name: value`. */
  pairs(name: string): Record<string, string> {
    const pairs = this.lines(name).map((line, index): [string, string] => {
      const [, key, value] = /^([^=:\s]+)\s*[=:]\s*(.*)$/.exec(line) ?? [];
      if (key === undefined || value === undefined)
        throw new Error(`Write line ${index + 1} of the ${name} as NAME=value.`);
      return [key, value];
    });
    return Object.fromEntries(pairs);
  }

  choice<Value extends string>(name: string, choices: Record<Value, string>): Value | undefined {
    const isChoice = (text: string): text is Value => Object.hasOwn(choices, text);
    return [this.exactly(name)].find(isChoice);
  }
}

interface FormProps {
  readonly submit: string;
  readonly onSubmit: (filled: Filled) => Promise<unknown>;
  readonly onCancel?: () => void;
  /** Further buttons, before its own. */
  readonly actions?: ReactNode;
  readonly disabled?: boolean;
  readonly blocked?: boolean;
  readonly children?: ReactNode;
}

/** A refusal is shown in the form, and all that was typed stays. */
export function Form({
  submit,
  onSubmit,
  onCancel,
  actions,
  disabled,
  blocked,
  children,
}: FormProps): ReactNode {
  const { mutate, isPending, error } = useMutation({
    mutationFn: async (filled: Filled) => {
      await onSubmit(filled);
      await refresh();
    },
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!isPending) mutate(new Filled(new FormData(event.currentTarget)));
      }}
    >
      <fieldset className="stack" disabled={disabled}>
        {children}
        {error && (
          <Notice tone="error">
            <span role="alert">{wordsOf(error)}</span>
          </Notice>
        )}
        {!disabled && (
          <div className="actions">
            {actions}
            {onCancel && <Button onClick={onCancel}>Cancel</Button>}
            <Button type="submit" look="primary" disabled={blocked} aria-busy={isPending}>
              {isPending && <Spinner />}
              {submit}
            </Button>
          </div>
        )}
      </fieldset>
    </form>
  );
}

interface Labelled {
  readonly label: string;
  readonly hint?: ReactNode;
}

function Field({
  label,
  hint,
  control,
}: Labelled & {
  control: (ids: { id: string; 'aria-describedby'?: string }) => ReactNode;
}): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {control({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

export function Input({ label, hint, ...rest }: Labelled & ComponentProps<'input'>): ReactNode {
  return (
    <Field
      label={label}
      hint={hint}
      control={(ids) => <input autoComplete="off" {...ids} {...rest} />}
    />
  );
}

export function TextArea({
  label,
  hint,
  ...rest
}: Labelled & ComponentProps<'textarea'>): ReactNode {
  return (
    <Field label={label} hint={hint} control={(ids) => <textarea rows={3} {...ids} {...rest} />} />
  );
}

export function Options({ of }: { of: Record<string, string> }): ReactNode {
  return Object.entries(of).map(([value, words]) => (
    <option key={value} value={value}>
      {words}
    </option>
  ));
}

export function Select({ label, hint, ...rest }: Labelled & ComponentProps<'select'>): ReactNode {
  return <Field label={label} hint={hint} control={(ids) => <select {...ids} {...rest} />} />;
}

/** A checkbox, or with `type` a radio button, or with `role` a switch. */
export function Check({ label, hint, ...rest }: Labelled & ComponentProps<'input'>): ReactNode {
  const id = useId();
  return (
    <label className="check">
      <input
        type="checkbox"
        aria-labelledby={id}
        aria-describedby={hint ? `${id}-hint` : undefined}
        {...rest}
      />
      <span>
        <span id={id}>{label}</span>
        {hint && <small id={`${id}-hint`}>{hint}</small>}
      </span>
    </label>
  );
}

export function Group({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <fieldset className="group">
      <legend>{label}</legend>
      {children}
    </fieldset>
  );
}
