import { Check, CircleAlert, Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { idAsWords } from "../../../shared/app/ids.ts";
import type { ChatMessage } from "../../../shared/chat/chat.ts";
import { isRecord } from "../../../shared/json.ts";
import { CallArguments } from "../../runs/gates/call-arguments.tsx";
import { Fold } from "./fold.tsx";

type ToolMessage = Extract<ChatMessage, { role: "tool" }>;

const SHOWN_BY_A_CARD = ["ask_questions", "save_app", "write_artifact"];

export function ToolRow({ message, isUndone }: { message: ToolMessage; isUndone: boolean }): ReactNode {
  const { tool, ok, text } = message;
  if (ok && SHOWN_BY_A_CARD.includes(tool)) return null;
  const summary = isUndone ? (
    <>
      <Undo2 size={13} />
      <span className="truncate line-through">{describe(message)}</span> (undone)
    </>
  ) : (
    <>
      {ok ? <Check size={13} className="text-success" /> : <CircleAlert size={13} className="text-warning" />}
      <span className="truncate">{describe(message)}</span>
    </>
  );
  return (
    <Fold summary={summary}>
      {!isUndone && <p>{text}</p>}
      <CallArguments args={message.arguments} />
    </Fold>
  );
}

function describe({ tool, ok, arguments: args }: ToolMessage): string {
  if (tool === "save_app") return "The validator found problems";
  if (tool === "start_builder") return "Started the builder";
  const parts: unknown[] = isRecord(args) ? [args, args.field, args.stage] : [];
  const names = parts.filter(isRecord).map(({ id, url, query }) => id ?? url ?? query);
  const name = names.find((value) => typeof value === "string");
  return `${idAsWords(tool)}${name ? `: ${name}` : ""}${ok ? "" : " (failed)"}`;
}
