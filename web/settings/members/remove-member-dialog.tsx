import { keepPreviousData, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { ShownDependent } from "../../../shared/team/dependent.ts";
import { useActor } from "../../api/session.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { DependentList } from "./dependent-list.tsx";

type Member = Outputs["accounts"]["members"][number];

export interface MemberAmong {
  member: Member;
  members: Member[];
}

export function RemoveMemberDialog({ member, members, onClose }: MemberAmong & { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [heirId, setHeirId] = useState(useActor().id);
  const removal = { id: member.id, heir_id: heirId };
  const holdings = useQuery(trpc.team.holdings.queryOptions(removal, { gcTime: 0, placeholderData: keepPreviousData }));
  const remove = useMutation(
    trpc.team.remove.mutationOptions({
      meta: { inline: true },
      onSuccess(): void {
        toast(`${member.name} is removed.`);
        onClose();
        void queryClient.invalidateQueries();
      },
    }),
  );
  const heirs = members
    .filter(({ id }) => id !== member.id)
    .map(({ id, name, email }) => ({ value: id, label: `${name} (${email})` }));
  // What is confirmed is what is shown for this heir.
  const isShown = holdings.data?.heir_id === heirId;
  return (
    <Dialog
      wide
      title={`Remove ${member.name}?`}
      description="They are signed out everywhere. This cannot be undone, and joining again makes a new account."
      onClose={onClose}
      onSubmit={() => remove.mutate(removal)}
      submit={{ label: "Remove member", variant: "danger", disabled: !isShown, busy: remove.isPending }}
    >
      <Labelled
        label="Who takes over"
        hint="They get private Apps and unfinished runs too, and a notice that lists it all. Finished runs stay closed."
      >
        <Select value={heirId} options={heirs} onChange={setHeirId} />
      </Labelled>
      <ErrorNotice error={remove.error} />
      <Loaded query={holdings}>
        {({ dependents }) => (
          <div aria-busy={!isShown} className="flex flex-col gap-4 aria-busy:opacity-60">
            <p role="status" className="font-medium">
              {dependents.length > 0
                ? `Of what depends on ${member.name}: ${summarize(dependents)}`
                : `Nothing depends on ${member.name}.`}
            </p>
            <DependentList items={dependents} />
          </div>
        )}
      </Loaded>
    </Dialog>
  );
}

function summarize(dependents: ShownDependent[]): string {
  function counted(fate: ShownDependent["fate"], words: string): string | false {
    const total = dependents.reduce((sum, each) => (each.fate === fate ? sum + each.count : sum), 0);
    return total > 0 && `${total.toLocaleString("en")}\u00a0${words}`;
  }
  return joinFacts(
    counted("passes", "will be handed over"),
    counted("paused", "will be paused"),
    counted("fails", "will fail"),
    counted("ends", "will end"),
    counted("stays", "will go on"),
  );
}
