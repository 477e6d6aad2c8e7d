import type { ReactNode } from "react";
import type { Chat } from "../../../shared/chat/chat.ts";
import type { Draft } from "../../../shared/chat/chat-updates.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import { Markdown } from "../../artifacts/markdown.tsx";
import { Fold } from "./fold.tsx";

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

/** Read as Markdown, bare JSON would lose its indentation, stars and backslashes. */
function fencedIfJson(text: string): string {
  return /^\s*[{[]/.test(text) && parseJson(text).ok ? `\`\`\`json\n${text.trim()}\n\`\`\`` : text;
}
