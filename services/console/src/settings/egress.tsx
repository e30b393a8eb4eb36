import type { ReactNode } from 'react';
import { TextArea } from '../ui/form.js';
import { Section } from '../ui/page.js';
import { Notice } from '../ui/states.js';
import { SettingsForm } from './settings-form.js';

export function Egress(): ReactNode {
  return (
    <Section
      title="Where Sandboxes may connect"
      about="They reach the outside through a proxy, which never leads to a private address. A Session’s Advanced… lists what it was refused."
    >
      <SettingsForm
        changeIn={(filled) => ({
          allowedHosts: filled
            .text('hosts')
            .split(/[\s,]+/)
            .filter(Boolean),
        })}
      >
        {({ allowedHosts, network }) => (
          <>
            <TextArea
              label="Allowed hosts"
              name="hosts"
              className="mono"
              rows={8}
              defaultValue={allowedHosts.join('\n')}
              hint={
                <>
                  One to a line, such as <code>pypi.org</code> or <code>*.github.com</code>. A lone{' '}
                  <code>*</code> allows any public host, and an empty list none.
                </>
              }
            />
            {network === 'routed' && (
              <Notice tone="warning">
                The operator has given this team a real network, where this list does not apply.
              </Notice>
            )}
          </>
        )}
      </SettingsForm>
    </Section>
  );
}
