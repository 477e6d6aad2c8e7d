import { ArrowUp, Square } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { z } from "zod";
import { Button } from "../ui/button.tsx";
import { useTabState } from "../ui/tab-storage.ts";
import { ModelNotice, useLacksModel } from "./model-notice.tsx";

interface ComposerProps {
  /** What is typed is kept under this name until it is sent, through a reload too. */
  name: string;
  placeholder: string;
  isSending: boolean;
  onSend: (text: string) => Promise<unknown>;
  /** Given while a reply is under way. */
  onStop?: () => void;
  /** Shown beside the button. */
  children?: ReactNode;
}

export function Composer({ name, placeholder, isSending, onSend, onStop, children }: ComposerProps): ReactNode {
  const [text = "", keep] = useTabState(`stagecraft.message.${name}`, z.string());
  const box = useRef<HTMLTextAreaElement>(null);
  const lacksModel = useLacksModel();
  const canSend = text.trim() !== "" && !isSending && !onStop && !lacksModel;
  useEffect(() => box.current?.focus(), []);

  function send(): void {
    if (!canSend) return;
    keep(undefined);
    // A toast says why it failed.
    onSend(text).catch(() => keep(text + (box.current?.value ?? "")));
  }

  return (
    <div className="mx-auto flex w-full max-w-180 shrink-0 flex-col gap-2 px-4 pt-1 pb-4">
      {lacksModel && <ModelNotice />}
      <div className="rounded-xl border border-line-strong bg-surface shadow-card focus-within:border-accent">
        <textarea
          ref={box}
          aria-label="Message"
          rows={2}
          placeholder={placeholder}
          value={text}
          onChange={(event) => keep(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
            event.preventDefault();
            send();
          }}
          className="field-sizing-content block max-h-48 min-h-12 w-full resize-none px-3 pt-2.5 outline-none placeholder:text-muted"
        />
        <div className="flex items-center gap-2 py-2 pr-2 pl-3">
          <div className="flex min-w-0 flex-1 items-center gap-2 text-muted text-sm">{children}</div>
          {onStop ? (
            <Button key="stop" size="sm" icon={Square} onClick={onStop}>
              Stop
            </Button>
          ) : (
            <Button size="sm" variant="primary" icon={ArrowUp} busy={isSending} disabled={!canSend} onClick={send}>
              Send
            </Button>
          )}
        </div>
      </div>
    </div>
  );
}
