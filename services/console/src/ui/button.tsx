import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Link, type LinkProps } from 'react-router';

interface Look {
  readonly look?: 'plain' | 'primary' | 'quiet' | 'danger';
  readonly icon?: LucideIcon;
}

export function Button({
  look = 'plain',
  icon: Icon,
  className = '',
  children,
  ...rest
}: Look & ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" className={`button ${look} ${className}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </button>
  );
}

export function IconButton({
  label,
  ...rest
}: Look & ComponentProps<'button'> & { label: string }): ReactNode {
  return <Button look="quiet" className="icon" aria-label={label} title={label} {...rest} />;
}

export function LinkButton({
  look = 'plain',
  icon: Icon,
  className = '',
  children,
  ...rest
}: Look & LinkProps): ReactNode {
  return (
    <Link className={`button ${look} ${className}`} {...rest}>
      {Icon && <Icon />}
      {children}
    </Link>
  );
}
