import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import type { Chat } from "../../shared/chat/chat.ts";
import { EmptyState } from "../ui/empty-state.tsx";

/** How each kind of chat is named, and how it begins. */
export const OPENINGS: Record<Chat["kind"], { label: string; title: string; hint: string; placeholder: string }> = {
  plain: {
    label: "Chat",
    title: "Ask anything, or ask for an App",
    hint: "The model can use your skills. Whatever would change something outside waits for your approval.",
    placeholder: "Ask a question, or describe an App",
  },
  build: {
    label: "Build",
    title: "Describe the work you repeat",
    hint: "Say what goes in and what should come out. The builder asks about anything that is missing.",
    placeholder: "Describe the App, or how to refine it",
  },
  edit: {
    label: "Edit",
    title: "Change this App by asking",
    hint: "Add a field, split a stage, raise a timeout. You see each change before it is saved.",
    placeholder: "Add a select for the output language",
  },
  debug: {
    label: "Debug",
    title: "Find out what went wrong",
    hint: "The model reads the run’s input, trace and error, and proposes a fix.",
    placeholder: "Ask about this run",
  },
  artifact: {
    label: "Artifact",
    title: "Say what should be different",
    hint: "Each edit is a new revision, shown on the run. The original stays, and a re-run can use either.",
    placeholder: "Make it half as long",
  },
};

export function Opening({ kind }: Pick<Chat, "kind">): ReactNode {
  const { title, hint } = OPENINGS[kind];
  return (
    <EmptyState icon={Sparkles} tone="accent" title={title}>
      {hint}
    </EmptyState>
  );
}
