import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

/** Its content is made only once it is open. */
export function Fold({
  summary,
  className = '',
  isOpenAtFirst = false,
  children,
}: {
  summary: ReactNode;
  className?: string;
  isOpenAtFirst?: boolean;
  children: ReactNode;
}): ReactNode {
  const [chosen, setChosen] = useState<boolean>();
  const isOpen = chosen ?? isOpenAtFirst;
  return (
    <div className={`fold ${className}`}>
      <button type="button" aria-expanded={isOpen} onClick={() => setChosen(!isOpen)}>
        <ChevronRight className="chevron" />
        {summary}
      </button>
      {isOpen && <div className="fold-content">{children}</div>}
    </div>
  );
}
