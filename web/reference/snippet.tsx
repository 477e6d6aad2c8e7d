import type { ReactNode } from "react";
import { CopyButton } from "../artifacts/copy-button.tsx";

export function Snippet({ name, text }: { name: string; text: string }): ReactNode {
  return (
    <div className="relative rounded-lg bg-canvas">
      <pre className="wrap-anywhere whitespace-pre-wrap py-2.5 pr-10 pl-3 text-sm [font-variant-ligatures:none]">
        {text}
      </pre>
      <CopyButton label={`Copy ${name}`} name={name} read={async () => text} className="absolute top-1.5 right-1.5" />
    </div>
  );
}

/** A description, with what it has in backticks as code. */
export function WithCode({ text }: { text: string }): ReactNode {
  return text.split("`").map((part, index) =>
    index % 2 === 0 ? (
      part
    ) : (
      <code key={index} className="text-sm">
        {part}
      </code>
    ),
  );
}
