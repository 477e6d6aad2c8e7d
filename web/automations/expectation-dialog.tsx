import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ListedAutomation } from "../../shared/team/automation-list.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { MinutesField } from "./minutes-field.tsx";
import { useRefreshAutomations } from "./use-automations.ts";

const A_DAY = 24 * 60;

export function ExpectationDialog({ trigger, onClose }: { trigger: ListedAutomation; onClose: () => void }): ReactNode {
  const { id, name, expect_every_minutes: saved } = trigger;
  const [minutes, setMinutes] = useState<number | undefined>(saved ?? A_DAY);
  const refresh = useRefreshAutomations();
  const save = useMutation(useTRPC().automations.expect.mutationOptions({ onSuccess: () => refresh().then(onClose) }));
  const stop = saved !== null && (
    <Button className="mr-auto" onClick={() => save.mutate({ id, expect_every_minutes: null })}>
      Expect nothing
    </Button>
  );
  return (
    <Dialog
      title={`Alert when “${name}” is silent`}
      description="A sender that has stopped causes no failure, so nobody would notice."
      onClose={onClose}
      onSubmit={() => minutes && save.mutate({ id, expect_every_minutes: minutes })}
      submit={{ label: "Save", busy: save.isPending, disabled: minutes === undefined }}
      actions={stop}
    >
      <MinutesField
        label="Expect an event at least every"
        hint="Only an event that starts a run counts. The time begins now, and again after a pause."
        initial={saved ?? A_DAY}
        onChange={setMinutes}
      />
    </Dialog>
  );
}
