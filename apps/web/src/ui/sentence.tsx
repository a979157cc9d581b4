import type { ReactNode } from 'react';

/** The platform's own sentences, which quote names and commands in backticks. Nothing else in them is markup. */
export function Sentence({ text }: { text: string }): ReactNode {
  return (
    <span className="whitespace-pre-line">
      {text.split(/`([^`\n]+)`/).map((part, index) =>
        index % 2 === 0 ? (
          part
        ) : (
          <code key={index} className="code">
            {part}
          </code>
        ),
      )}
    </span>
  );
}
