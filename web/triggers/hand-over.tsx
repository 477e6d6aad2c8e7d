import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { TriggerKind, TriggerReply, TriggerSetup } from "../../shared/triggers/trigger.ts";
import { type Inputs, useTRPCClient } from "../api/trpc.ts";
import { HandOverDialog } from "../share/belonging.tsx";
import { formatCount } from "../ui/quantities.ts";
import { triggerStarter } from "./starters.ts";
import { useRefreshTriggers } from "./use-triggers.ts";

/** Of its settings only those that say whose account it reads, so that typing in the others asks nothing. */
export function subjectOf(app_id: string, { kind, config }: TriggerSetup): Inputs["triggers"]["asApp"] {
  if (kind === "mail") return { app_id, kind, config: { connect: config.connect } };
  if (kind !== "poll") return { app_id, kind };
  const { tool, skill, arguments: args } = config;
  const origin = URL.canParse(String(args.url)) && new URL(String(args.url)).origin;
  const reads = { ...(origin && { url: origin }), ...(args.table && { table: args.table }) };
  return { app_id, kind, config: { tool, ...(skill && { skill }), arguments: reads } };
}

const STAYS: Record<TriggerKind, string> = {
  webhook: "Its address and its secret stay, so its senders need no change.",
  feed: "It goes on from where it was, and nothing that it has seen starts again.",
  mail: "In the same mailbox it goes on from where it was. In another, it begins with new mail.",
  poll: "Nothing that it has seen starts again. What only its new owner’s account lists counts as new.",
};

export function HandOver({ trigger, onClose }: { trigger: TriggerReply; onClose: () => void }): ReactNode {
  const [asked] = useState(trigger);
  const { id, app_id, kind, belongs_to, revision } = asked;
  const { triggers } = useTRPCClient();
  const change = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      triggers.update.mutate({ id, belongs_to: belongs_to === "me" ? "app" : "me", expected_revision: revision }),
    onSettled: useRefreshTriggers(),
    onSuccess: onClose,
  });
  const stays = STAYS[kind];
  const kept =
    trigger.kept > 0
      ? [`${formatCount(trigger.kept, "kept event goes", "kept events go")} with it, content and all.`]
      : [];
  const notes = {
    app: [
      "They can read its events and open, re-run and cancel its runs from now on. The earlier ones stay yours alone.",
      ...kept,
      "It runs as the App, without your connects, and goes on if you leave.",
      stays,
    ],
    me: [
      `It runs as you from now on, with your connects${kind === "mail" ? ", and reads your own mailbox" : ""}. The editors keep its earlier events and runs.`,
      ...kept,
      kind === "webhook" ? "Its address stays, and the other editors may know it. You can replace it." : stays,
    ],
  };
  return (
    <HandOverDialog
      name={`“${triggerStarter(asked).title}”`}
      from={belongs_to}
      subject={subjectOf(app_id, asked)}
      shows={
        kind === "webhook"
          ? "its address, its settings and its saved answers"
          : "its saved answers and its settings, with any key in them"
      }
      notes={notes}
      change={change}
      onClose={onClose}
    />
  );
}
