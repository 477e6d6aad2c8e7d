import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useMatch, useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { Gate } from "../../../shared/run/run.ts";
import { nameInWords } from "../../../shared/team/directory.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { useDirectory } from "../../api/use-directory.ts";
import { Checkbox } from "../../ui/checkbox.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { PeoplePicker } from "../../ui/people-picker.tsx";
import { formatCount } from "../../ui/quantities.ts";

const ALL_OF = new Intl.ListFormat("en-GB");

interface PassOnDialogProps {
  gate: Gate;
  reviewers: Outputs["reviewers"]["get"];
  onClose: () => void;
}

export function PassOnDialog({ gate, reviewers, onClose }: PassOnDialogProps): ReactNode {
  const { may_pass_to, must_keep, others, stand_in } = reviewers;
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const isInInbox = useMatch({ from: "/workspace/inbox/$runId/$gateId", shouldThrow: false }) !== undefined;
  const directory = useDirectory();
  const [to, setTo] = useState<string[]>([]);
  const [keep, setKeep] = useState(false);
  const [all, setAll] = useState(true);
  const pass = useMutation(
    trpc.reviewers.passOn.mutationOptions({
      meta: { inline: true },
      async onSuccess(): Promise<void> {
        toast(`Passed on to ${ALL_OF.format(to.map((name) => nameInWords(name, directory.data)))}.`);
        onClose();
        // It may no longer be theirs to open.
        if (isInInbox && !keep && !must_keep) await navigate({ to: "/inbox" });
        for (const router of [trpc.gates, trpc.reviewers]) void queryClient.invalidateQueries(router.pathFilter());
      },
    }),
  );
  const rule = must_keep ? " As the run is yours, you can only bring in the App’s editors and the admins." : "";
  return (
    <Dialog
      title="Pass this review on"
      description={`They see what it shows, without any edits that you have made.${rule}`}
      onClose={onClose}
      onSubmit={() => pass.mutate({ id: gate.execution_id, gate: gate.id, to, keep, all: all && others > 0 })}
      submit={{ label: "Pass on", disabled: to.length === 0, busy: pass.isPending }}
    >
      <PeoplePicker
        label="Pass on to"
        addLabel="Add a person or group"
        directory={directory.data}
        value={to}
        onChange={setTo}
        offers={(name) => may_pass_to.includes(name)}
      />
      {!must_keep && stand_in !== "nobody" && (
        <Checkbox label="Its reviewers keep it too" checked={keep} onChange={setKeep} />
      )}
      {others > 0 && (
        <Checkbox
          label={`With the ${formatCount(others, "other item")} of this review`}
          checked={all}
          onChange={setAll}
        />
      )}
      <ErrorNotice error={pass.error ?? directory.error} />
    </Dialog>
  );
}
