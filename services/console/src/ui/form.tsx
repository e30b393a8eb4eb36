import { useMutation } from '@tanstack/react-query';
import { type ComponentProps, type ReactNode, useId, useRef } from 'react';
import { mayPass, newKey, wordsOf } from '../api/client.js';
import { refresh } from '../api/use-action.js';
import { Button } from './button.js';
import { Filled } from './filled.js';
import { Notice, Spinner } from './states.js';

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
  const touched = useRef(new Set<string>());
  const attempt = useRef<string>(undefined);
  const { mutate, isPending, error } = useMutation({
    onSettled: (_done, failure) => {
      if (!mayPass(failure)) attempt.current = undefined;
    },
    mutationFn: async (filled: Filled) => {
      await onSubmit(filled);
      await refresh();
    },
  });
  return (
    <form
      onChange={({ target }) => {
        attempt.current = undefined;
        touched.current.add(target.getAttribute('name') ?? '');
      }}
      onSubmit={(event) => {
        event.preventDefault();
        attempt.current ??= newKey();
        if (!isPending)
          mutate(new Filled(new FormData(event.currentTarget), touched.current, attempt.current));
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
