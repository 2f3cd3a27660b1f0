import { memo } from "react";
import ReactMarkdown, { type Components } from "react-markdown";
import remarkGfm from "remark-gfm";

import { inert } from "../text/inert";

/** Longer text takes seconds to parse, and is shown as it was written. */
const MOST_PARSED = 100_000;

const components: Components = {
  a: ({ href = "", children }) =>
    /^https?:\/\//i.test(href) ? (
      <a href={href} title={href} target="_blank" rel="noreferrer">
        {children}
      </a>
    ) : (
      children
    ),
  img: ({ alt, src }) => <code>{`![${alt}](${src})`}</code>,
  input: ({ checked }) => (checked ? "☑" : "☐"),
};

/** Markup in it stays text, no image is loaded, and only web links are links. */
export const Markdown = memo(function Markdown({ children }: { children: string }) {
  const text = inert(children);
  if (text.length > MOST_PARSED) return <pre>{text}</pre>;
  return (
    <div className="prose">
      <ReactMarkdown remarkPlugins={[remarkGfm]} components={components}>
        {text}
      </ReactMarkdown>
    </div>
  );
});
