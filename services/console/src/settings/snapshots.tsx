import type { ReactNode } from 'react';
import { Check, Input } from '../ui/form.js';
import { Section } from '../ui/page.js';
import { SettingsForm } from './settings-form.js';

export function Snapshots(): ReactNode {
  return (
    <Section
      title="Automatic snapshots"
      about="A snapshot stores only what has changed since the one before."
    >
      <SettingsForm
        changeIn={(filled) => ({
          autoSnapshot: filled.has('autoSnapshot'),
          snapshotKeep: filled.number('snapshotKeep'),
        })}
      >
        {({ autoSnapshot, snapshotKeep }) => (
          <>
            <Check
              role="switch"
              name="autoSnapshot"
              label="Take a snapshot after each turn"
              hint="For new Sessions. Each has a switch of its own."
              defaultChecked={autoSnapshot}
            />
            <Input
              label="How many to keep for each Session"
              name="snapshotKeep"
              className="short"
              type="number"
              min={0}
              required
              defaultValue={snapshotKeep}
              hint="0 keeps all. Manual, pinned and forked ones are never removed for you."
            />
          </>
        )}
      </SettingsForm>
    </Section>
  );
}
