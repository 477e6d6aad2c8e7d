import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { HAND_OVER, HandOverDialog, mayActForApp } from "../share/belonging.tsx";
import { Button } from "../ui/button.tsx";
import { type Schedule, useRefreshSchedules } from "./use-schedules.ts";

const NOTES = {
  app: [
    "They can open, re-run and cancel its runs from now on. Its earlier runs and its history so far stay yours alone.",
    "It runs as the App, without your connects, and goes on if you leave. Its next time stays.",
  ],
  me: [
    "It runs as you from now on, with your connects, and with the answers, recipients and webhook that it has now.",
    "Only you can open its later runs. The editors keep the earlier ones.",
  ],
};

export function HandOver({ schedule }: { schedule: Schedule }): ReactNode {
  const app = useQuery(useTRPC().apps.get.queryOptions({ id: schedule.app_id })).data;
  const [asked, setAsked] = useState<Schedule>();
  if (!mayActForApp(app)) return null;
  const { label, icon } = HAND_OVER[schedule.belongs_to];
  return (
    <>
      <Button icon={icon} onClick={() => setAsked(schedule)}>
        {label}
      </Button>
      {asked && <Question schedule={asked} onClose={() => setAsked(undefined)} />}
    </>
  );
}

/** `schedule` is as it was when the question was asked, which is what the person agrees to. */
function Question({ schedule, onClose }: { schedule: Schedule; onClose: () => void }): ReactNode {
  const { id, app_id, name, description, belongs_to, revision, pinned_version } = schedule;
  const { schedules } = useTRPCClient();
  const refresh = useRefreshSchedules();
  const change = useMutation({
    meta: { inline: true },
    mutationFn: () =>
      schedules.update.mutate({ id, belongs_to: belongs_to === "me" ? "app" : "me", expected_revision: revision }),
    onSettled: refresh,
    onSuccess: onClose,
  });
  return (
    <HandOverDialog
      name={`“${name || description}”`}
      from={belongs_to}
      subject={{ app_id, pinned_version }}
      shows="its saved answers and files, its recipients and its webhook’s address"
      notes={NOTES}
      change={change}
      onClose={onClose}
    />
  );
}
