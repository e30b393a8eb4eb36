import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button.js';
import { counted } from '../ui/format.js';

const CHARS_AT_ONCE = 30_000;

/** Text as it is. Of a huge one it shows both ends, and more of the middle on request. */
export function LongText({
  text,
  className = '',
}: {
  text: string;
  className?: string;
}): ReactNode {
  const [headChars, setHeadChars] = useState(CHARS_AT_ONCE);
  const hiddenChars = text.length - headChars - CHARS_AT_ONCE;
  return (
    <div className={`plain-text ${className}`}>
      {hiddenChars > 0 ? (
        <>
          {text.slice(0, headChars)}
          <div>
            <Button onClick={() => setHeadChars(headChars * 4)}>
              Show more of {counted(hiddenChars, 'hidden character')}
            </Button>
          </div>
          {text.slice(-CHARS_AT_ONCE)}
        </>
      ) : (
        text
      )}
    </div>
  );
}
