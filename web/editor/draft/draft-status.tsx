import { CloudOff } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useShallow } from "zustand/react/shallow";
import { refusalOf } from "../../api/refusal.ts";
import { useActor } from "../../api/session.ts";
import { Badge } from "../../ui/badge.tsx";
import { Popover } from "../../ui/popover.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Tooltip } from "../../ui/tooltip.tsx";
import { DiscardsButton } from "./discards.tsx";
import { DraftChanges } from "./draft-changes.tsx";
import { useDraft, usePresence } from "./draft-context.ts";
import { colorOf } from "./presence-store.ts";
import { useChangeTally } from "./use-changes.ts";

/** Who is here, how far the draft has come from its version, and whether the server has it. */
export function DraftStatus(): ReactNode {
  const sync = useDraft((draft) => draft.sync);
  return (
    <div data-sync={sync} className="flex items-center gap-2">
      <EditorAvatars />
      <span role="status" className="flex empty:hidden">
        {sync === "offline" && <OfflineBadge />}
      </span>
      <DiscardsButton />
      <ChangeCount />
    </div>
  );
}

function OfflineBadge(): ReactNode {
  const refusal = useDraft(({ failure }) => refusalOf(failure)?.message);
  const kept = "Your edits are kept in this browser, and are sent as soon as they can be.";
  return (
    <Tooltip label={`${refusal ?? "The server cannot be reached."} ${kept}`}>
      <Badge tone={refusal ? "danger" : "warning"} icon={CloudOff} tabIndex={0}>
        {refusal ? "Not syncing" : "Offline"}
      </Badge>
    </Tooltip>
  );
}

const ChangeCount = memo(function ChangeCount(): ReactNode {
  const { version, changes, hasChanges } = useChangeTally();
  if (changes.length === 0) {
    return (
      <span className="whitespace-nowrap px-1 text-muted">
        {hasChanges ? "Layout changed" : "No changes"} since v{version}
      </span>
    );
  }
  const trigger = (
    <button type="button" className="h-7.5 whitespace-nowrap rounded-md px-1 text-muted hover:bg-fill hover:text-ink">
      {formatCount(changes.length, "change")} since v{version}
    </button>
  );
  return (
    <Popover trigger={trigger} label={`Changes since v${version}`} align="end" className="w-150 max-w-[95vw] p-2.5">
      <DraftChanges changes={changes} />
    </Popover>
  );
});

const MOST_SHOWN = 4;

/** Everyone who has this draft open. Nothing, for someone who is alone in it. */
function EditorAvatars(): ReactNode {
  const actor = useActor();
  const users = usePresence(useShallow(({ peers }) => peers.map(({ user }) => user)));
  if (users.length === 0) return null;
  const everyone = [...new Map([actor, ...users].map((user) => [user.id, user])).values()];
  const rest = everyone.slice(MOST_SHOWN).map(({ name }) => name);
  return (
    <ul aria-label="Editing now" className="flex -space-x-1">
      {everyone.slice(0, MOST_SHOWN).map(({ id, name }) => (
        <Avatar key={id} label={id === actor.id ? `${name} (you)` : name} color={colorOf(id)}>
          {[...name.trim().toUpperCase()][0]}
        </Avatar>
      ))}
      {rest.length > 0 && (
        <Avatar label={rest.join(", ")} color="#57534e">
          +{rest.length}
        </Avatar>
      )}
    </ul>
  );
}

function Avatar({ label, color, children }: { label: string; color: string; children: ReactNode }): ReactNode {
  return (
    <Tooltip label={label}>
      <li
        aria-label={label}
        style={{ backgroundColor: color, color: "#fff" }}
        className="flex size-6 select-none items-center justify-center rounded-full font-semibold text-xs ring-2 ring-surface"
      >
        {children}
      </li>
    </Tooltip>
  );
}
