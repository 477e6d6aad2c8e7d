import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import type { Chat } from "../../../shared/chat/chat.ts";
import type { Draft } from "../../../shared/chat/chat-updates.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import { Markdown } from "../../artifacts/markdown.tsx";

/** A model without tools replies with the definition itself, which few would want to read. */
const DEFINITION = /^\s*(?:```\w*\s*)?\{.*"(?:input_schema|artifact_defs)"/s;

export function ReplyText({ text, reasoning, kind }: Draft & Pick<Chat, "kind">): ReactNode {
  const isBuilders = kind !== "plain" && kind !== "artifact";
  return (
    <>
      {reasoning && <Fold summary="Thinking">{reasoning}</Fold>}
      {isBuilders && DEFINITION.test(text) ? (
        <Fold summary="The design, as JSON">
          <code>{text}</code>
        </Fold>
      ) : (
        text && <Markdown text={fencedIfJson(text)} />
      )}
    </>
  );
}

/** A quiet line that opens to its details. */
export function Fold({ summary, children }: { summary: ReactNode; children: ReactNode }): ReactNode {
  return (
    <details className="group">
      <summary className="flex w-fit max-w-full cursor-pointer list-none items-center gap-1.5 rounded-sm text-muted text-sm hover:text-ink">
        {summary}
        <ChevronRight size={12} className="group-open:rotate-90" />
      </summary>
      <div className="wrap-anywhere mt-1.5 flex flex-col gap-2 whitespace-pre-wrap border-l-2 pl-3 text-sm">
        {children}
      </div>
    </details>
  );
}

/** Read as Markdown, bare JSON would lose its indentation, stars and backslashes. */
function fencedIfJson(text: string): string {
  return /^\s*[{[]/.test(text) && parseJson(text).ok ? `\`\`\`json\n${text.trim()}\n\`\`\`` : text;
}
