import { ImageIcon } from "lucide-react";
import type { Image, Nodes, Root, Text } from "mdast";
import { type ComponentProps, memo, type ReactNode, useState } from "react";
import ReactMarkdown, { type Components, defaultUrlTransform, type ExtraProps } from "react-markdown";
import { isViewable, splitAtPictures } from "../../shared/embedded-image.ts";
import { isLineBreak, MARKDOWN_PLUGINS } from "../../shared/markdown.ts";
import { directionsIn } from "../../shared/text-direction.ts";
import { Button } from "../ui/button.tsx";
import { Code } from "./code.tsx";
import { CopyButton } from "./copy-button.tsx";
import "./markdown.css";

/** Loading an image tells its host whatever a model put in the address, so it waits for a click. */
function AskFirstImage({ src, alt }: ComponentProps<"img">): ReactNode {
  const [allowed, setAllowed] = useState<string>();
  if (!src || !URL.canParse(src)) return <span className="text-muted">[{alt || "image"}]</span>;
  if (allowed === src || isViewable(src)) return <img src={src} alt={alt} referrerPolicy="no-referrer" />;
  return (
    <Button
      size="sm"
      icon={ImageIcon}
      title={src}
      className="max-w-full"
      onClick={(event) => {
        // The image may be inside a link.
        event.preventDefault();
        setAllowed(src);
      }}
    >
      <span className="truncate">
        Load {alt ? `“${alt}”` : "an image"} from {new URL(src).host}
      </span>
    </Button>
  );
}

function OutsideLink({ href, id, children }: ComponentProps<"a">): ReactNode {
  if (!href) return children;
  return (
    <a href={href} id={id} target={href.startsWith("#") ? undefined : "_blank"} rel="noreferrer" className="link">
      {children}
    </a>
  );
}

function CodeBlock({ node }: ExtraProps): ReactNode {
  const [code] = node?.children ?? [];
  if (code?.type !== "element") return null;
  const text = code.children
    .map((child) => (child.type === "text" ? child.value : ""))
    .join("")
    .replace(/\n$/, "");
  const language = /language-(\S+)/.exec(String(code.properties.className))?.[1];
  return (
    <div className="group relative">
      <pre>
        <code>
          <Code text={text} language={language} />
        </code>
      </pre>
      <CopyButton
        label="Copy the code"
        name="the code"
        read={async () => text}
        className="absolute top-1.5 right-1.5 bg-fill opacity-0 focus-visible:opacity-100 group-hover:opacity-100"
      />
    </div>
  );
}

function safeAddress(address: string, attribute: string): string {
  return attribute === "src" && isViewable(address) ? address : defaultUrlTransform(address);
}

function setDirections(root: Root): void {
  for (const [node, dir] of directionsIn(root)) node.data = { ...node.data, hProperties: { dir } };
}

/** `<br>` is the only way to break a line in a table's cell. */
function breakLines(node: Nodes): void {
  if (!("children" in node)) return;
  for (const [at, child] of node.children.entries()) {
    if (child.type === "html" && isLineBreak(child.value)) node.children[at] = { type: "break" };
    else breakLines(child);
  }
}

/** A picture that is written as HTML, or as its address alone, would otherwise be a wall of base64. */
function showPictures(node: Nodes): void {
  if (!("children" in node)) return;
  for (const [at, child] of [...node.children.entries()].reverse()) {
    const parts = child.type === "html" || child.type === "text" ? splitAtPictures(child.value) : [];
    if (parts.every((part) => typeof part === "string")) showPictures(child);
    else {
      const shown = parts.map((part): Text | Image =>
        typeof part === "string" ? { type: "text", value: part } : { type: "image", url: part.src, alt: part.alt },
      );
      node.children.splice(at, 1, ...shown);
    }
  }
}

const PLUGINS = [...MARKDOWN_PLUGINS, () => showPictures, () => setDirections, () => breakLines];
const COMPONENTS: Components = { img: AskFirstImage, a: OutsideLink, pre: CodeBlock };

/** Other HTML is shown as text, and `javascript:` links lose their address: both are the library's defaults. */
function FormattedMarkdown({ text }: { text: string }): ReactNode {
  return (
    <div className="markdown">
      <ReactMarkdown remarkPlugins={PLUGINS} urlTransform={safeAddress} components={COMPONENTS}>
        {text}
      </ReactMarkdown>
    </div>
  );
}

export default memo(FormattedMarkdown);
