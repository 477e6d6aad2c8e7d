import { MessageSquare, Sparkles } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../ui/button.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { NEW_CHAT, useChatAddress } from "./use-chat-address.ts";
import { useStartChat } from "./use-start-chat.ts";

export function ChatToggle(): ReactNode {
  const [chat, open] = useChatAddress();
  const isOpen = chat !== undefined;
  return (
    <IconButton
      icon={MessageSquare}
      label="Chat"
      aria-pressed={isOpen}
      onClick={() => open(isOpen ? undefined : NEW_CHAT)}
    />
  );
}

export function DebugButton({ runId }: { runId: string }): ReactNode {
  const [, open] = useChatAddress();
  const start = useStartChat({ execution_id: runId }, open);
  return (
    <Button
      icon={Sparkles}
      busy={start.isPending}
      onClick={() => start.mutate("Why did this run fail, and what would mend it?")}
    >
      Debug in chat
    </Button>
  );
}
