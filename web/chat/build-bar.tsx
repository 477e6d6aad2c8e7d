import { useNavigate } from "@tanstack/react-router";
import { Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { z } from "zod";
import { Button } from "../ui/button.tsx";
import { useTabState } from "../ui/tab-storage.ts";
import { useStartChat } from "./use-start-chat.ts";

const INVITATION = "Describe the work you repeat, and get an app for it";

/** The library's way into the builder. */
export function BuildBar(): ReactNode {
  const navigate = useNavigate();
  const [text = "", setText] = useTabState("stagecraft.build-bar", z.string());
  const start = useStartChat({ build: true }, (chatId) => {
    setText(undefined);
    return navigate({ to: "/chat/$chatId", params: { chatId } });
  });
  return (
    <form
      className="flex shrink-0 items-center gap-2 rounded-xl border border-line-strong bg-surface py-3 pr-3 pl-4 shadow-card focus-within:border-accent"
      onSubmit={(event) => {
        event.preventDefault();
        if (text.trim()) start.mutate(text);
        else void navigate({ to: "/chat", search: { build: true } });
      }}
    >
      <Sparkles size={18} className="text-accent" />
      <input
        aria-label={INVITATION}
        placeholder={INVITATION}
        value={text}
        onChange={(event) => setText(event.target.value)}
        className="min-w-0 flex-1 truncate text-md outline-none placeholder:text-muted"
      />
      <Button type="submit" busy={start.isPending}>
        Build in chat
      </Button>
    </form>
  );
}
