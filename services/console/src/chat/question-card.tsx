import type { Session, Shapes } from '@sessionboxer/sdk';
import { MessageCircleQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { api } from '../api/client.js';
import { useCan } from '../api/queries.js';
import { useAction } from '../api/use-action.js';
import { Button } from '../ui/button.js';
import type { Filled } from '../ui/filled.js';
import { Check, Form, Group, Input } from '../ui/form.js';
import { Badge } from '../ui/states.js';
import type { QuestionBlock } from './blocks.js';
import { Markdown } from './markdown.js';

type Field = Shapes['Question']['fields'][number];
type Value = string | number | boolean | string[];

/** By question. A card that is scrolled out of view leaves the DOM, with its fields. */
const halfFilled = new Map<string, FormData>();

export function QuestionCard({
  question,
  settled,
  session,
}: QuestionBlock & { session: Session }): ReactNode {
  const { id, kind, text, fields } = question;
  const params = { path: { id: session.id, questionId: id } };
  const isOpen = !settled && session.openQuestions.includes(id);
  const canAnswer = useCan('member');
  const declining = useAction(() =>
    api.POST('/v1/sessions/{id}/questions/{questionId}/decline', { params }),
  );
  const answer = (filled: Filled): Promise<unknown> => {
    const values = fields.flatMap((field): [string, Value][] => {
      const value = valueOf(field, filled);
      return value === undefined ? [] : [[field.id, value]];
    });
    const body = { values: Object.fromEntries(values) };
    return api.POST('/v1/sessions/{id}/questions/{questionId}/answer', { params, body });
  };
  const heading = kind === 'plan' ? 'The agent proposes a plan' : 'The agent asks';

  return (
    <div
      className={`card ask ${isOpen ? 'open' : ''}`}
      role="group"
      aria-label={heading}
      onChange={({ currentTarget }) =>
        halfFilled.set(id, new FormData(currentTarget.querySelector('form') ?? undefined))
      }
    >
      <div className="row">
        <MessageCircleQuestion />
        <strong>{heading}</strong>
        {settled && (
          <Badge>
            {settled.state}
            {settled.settledBy && ` by ${settled.settledBy.name}`}
          </Badge>
        )}
      </div>
      <Markdown text={text} />
      {isOpen && (
        <Form
          submit={kind === 'plan' ? 'Approve' : 'Answer'}
          onSubmit={answer}
          disabled={!canAnswer}
          actions={
            <Button onClick={() => declining.run()}>
              {kind === 'plan' ? 'Reject' : 'Decline'}
            </Button>
          }
        >
          {fields.map((field) => (
            <FieldView
              key={field.id}
              field={field}
              given={
                halfFilled
                  .get(id)
                  ?.getAll(field.id)
                  .filter((it) => typeof it === 'string') ?? []
              }
            />
          ))}
        </Form>
      )}
      {Object.entries(settled?.values ?? {}).map(([fieldId, value]) => (
        <p key={fieldId}>
          <span className="muted">
            {fields.find((it) => it.id === fieldId)?.title ?? fieldId}:{' '}
          </span>
          {[value].flat().join(', ')}
        </p>
      ))}
    </div>
  );
}

function valueOf({ id, type }: Field, filled: Filled): Value | undefined {
  if (type === 'boolean') return filled.has(id);
  if (type === 'choices') return filled.has(id) ? filled.all(id) : undefined;
  return type === 'number' || type === 'integer'
    ? filled.number(id)
    : filled.exactly(id) || undefined;
}

function FieldView({ field, given }: { field: Field; given: string[] }): ReactNode {
  const { id: name, type, title, description, required, choices, min, max } = field;
  const common = { name, label: title ?? name, hint: description };
  if (type === 'boolean') return <Check {...common} defaultChecked={given.length > 0} />;
  if (type === 'text') return <Input {...common} required={required} defaultValue={given[0]} />;
  if (type === 'number' || type === 'integer')
    return (
      <Input
        {...common}
        type="number"
        defaultValue={given[0]}
        required={required}
        min={min ?? undefined}
        max={max ?? undefined}
        step={type === 'number' ? 'any' : 1}
      />
    );
  return (
    <Group label={common.label}>
      {description && <small>{description}</small>}
      {choices.map((choice) => (
        <Check
          key={choice.value}
          name={name}
          type={type === 'choice' ? 'radio' : 'checkbox'}
          required={required && type === 'choice'}
          value={choice.value}
          defaultChecked={given.includes(choice.value)}
          label={choice.name}
          hint={choice.description}
        />
      ))}
    </Group>
  );
}
