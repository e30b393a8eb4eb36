import { Copy } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from './button.js';
import { toast } from './toasts.js';

/** Browsers give no clipboard to a page that came by plain HTTP from another machine. */
export function CopyButton({ text }: { text: string | (() => string) }): ReactNode {
  if (!isSecureContext) return null;
  const copy = (): void =>
    void navigator.clipboard.writeText(typeof text === 'string' ? text : text()).then(
      () => toast('Copied'),
      () => toast('The browser did not allow that. Select the text, and copy it.', 'error'),
    );
  return <IconButton label="Copy" icon={Copy} onClick={copy} />;
}
