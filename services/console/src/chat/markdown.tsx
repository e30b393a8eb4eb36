import './markdown.css';
import { Component, type ComponentProps, memo, type ReactNode, useRef } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import rehypeHighlight from 'rehype-highlight';
import remarkGfm from 'remark-gfm';
import { CopyButton } from '../ui/copy-button.js';
import { LongText } from './long-text.js';

/** Parsing more would hold up the page at each word that arrives. */
const MAX_CHARS = 40_000;

function CodeBlock({ children }: ComponentProps<'pre'>): ReactNode {
  const code = useRef<HTMLPreElement>(null);
  return (
    <div className="code-block">
      <pre ref={code}>{children}</pre>
      <CopyButton text={() => code.current?.textContent ?? ''} />
    </div>
  );
}

function OutsideLink({ href, children }: ComponentProps<'a'>): ReactNode {
  // A path is one in the box, and would lead to a page of ours.
  if (!href || !/^(https?|mailto):/i.test(href)) return children;
  return (
    <a href={href} target="_blank" rel="noreferrer" title={href}>
      {children}
    </a>
  );
}

const COMPONENTS: Components = {
  pre: CodeBlock,
  a: OutsideLink,
  // Loading it would tell its host whatever the agent has put into the address.
  img: ({ src, alt }) => <OutsideLink href={src}>[Image{alt ? `: ${alt}` : ''}]</OutsideLink>,
  input: ({ checked }) => <input type="checkbox" checked={checked} disabled aria-label="Done" />,
};

/** Text that is nested deeply enough overflows the parser's stack, and must not take the page along. */
class OrPlain extends Component<{ text: string; children: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false };

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true };
  }

  override render(): ReactNode {
    return this.state.hasFailed ? <LongText text={this.props.text} /> : this.props.children;
  }
}

/** HTML in the text stays text. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > MAX_CHARS) return <LongText text={text} />;
  return (
    <OrPlain text={text}>
      <div className="markdown">
        <ReactMarkdown
          remarkPlugins={[remarkGfm]}
          rehypePlugins={[rehypeHighlight]}
          components={COMPONENTS}
        >
          {text}
        </ReactMarkdown>
      </div>
    </OrPlain>
  );
});
