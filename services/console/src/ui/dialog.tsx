import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { IconButton } from './button.js';

export interface DialogProps {
  readonly title: string;
  readonly description?: ReactNode;
  readonly onClose: () => void;
  readonly size?: 'small' | 'medium' | 'large' | 'drawer';
  readonly role?: 'dialog' | 'alertdialog';
  readonly children: ReactNode;
}

/** It is open for as long as it is rendered. */
export function Dialog({
  title,
  description,
  onClose,
  size = 'medium',
  role = 'dialog',
  children,
}: DialogProps): ReactNode {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        {/* Radix's own overlay adds a style element, which the content security policy refuses. */}
        <div className="backdrop">
          <Radix.Content
            role={role}
            className={`dialog ${size}`}
            {...(description === undefined && { 'aria-describedby': undefined })}
            // A stray click must not throw a filled-in form away.
            onInteractOutside={(event) => event.preventDefault()}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          >
            <Radix.Title>{title}</Radix.Title>
            {description !== undefined && (
              <Radix.Description className="muted">{description}</Radix.Description>
            )}
            {children}
            <div className="dialog-close">
              <IconButton label="Close" icon={X} onClick={onClose} />
            </div>
          </Radix.Content>
        </div>
      </Radix.Portal>
    </Radix.Root>
  );
}
