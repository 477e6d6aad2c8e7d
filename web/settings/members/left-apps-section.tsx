import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useActor } from "../../api/session.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import type { MemberAmong } from "./remove-member-dialog.tsx";

type Leaver = Outputs["team"]["leavers"][number];
type Members = Pick<MemberAmong, "members">;

export function LeftAppsSection({ members }: Members): ReactNode {
  const { data: leavers = [] } = useQuery(useTRPC().team.leavers.queryOptions());
  const [chosen, setChosen] = useState<Leaver>();
  if (leavers.length === 0) return null;
  return (
    <Section
      title="Apps that removed members left"
      description="They are archived, and are deleted 30 days after that unless another App calls them."
    >
      <ul className="divide-y rounded-lg border">
        {leavers.map((leaver) => (
          <li key={leaver.id} className="flex items-center gap-3 px-3.5 py-2.5">
            <div className="min-w-0 flex-1">
              <p className="truncate font-medium">{leaver.name}</p>
              <p className="text-muted text-sm">
                {joinFacts(
                  leaver.email,
                  formatCount(leaver.apps, "App"),
                  leaver.called_apps > 0 && `${leaver.called_apps} called by another App`,
                )}
              </p>
            </div>
            <Button size="sm" aria-label={`Hand over the Apps of ${leaver.name}`} onClick={() => setChosen(leaver)}>
              Hand over…
            </Button>
          </li>
        ))}
      </ul>
      {chosen && <HeirDialog leaver={chosen} members={members} onClose={() => setChosen(undefined)} />}
    </Section>
  );
}

function HeirDialog({ leaver, members, onClose }: Members & { leaver: Leaver; onClose: () => void }): ReactNode {
  const queryClient = useQueryClient();
  const [heirId, setHeirId] = useState(useActor().id);
  const handOver = useMutation(
    useTRPC().team.handOverLeftApps.mutationOptions({
      meta: { inline: true },
      onSuccess({ apps }): void {
        toast(`${formatCount(apps, "App")} handed over.`);
        onClose();
        void queryClient.invalidateQueries();
      },
    }),
  );
  const heirs = members.map(({ id, name, email }) => ({ value: id, label: `${name} (${email})` }));
  return (
    <Dialog
      title={`Hand over the Apps of ${leaver.name}`}
      onClose={onClose}
      onSubmit={() => handOver.mutate({ id: leaver.id, heir_id: heirId })}
      submit={{ label: "Hand over", busy: handOver.isPending }}
    >
      <Labelled label="Who takes over" hint="They get a notice, and have 30 days to restore the Apps from Archived.">
        <Select value={heirId} options={heirs} onChange={setHeirId} />
      </Labelled>
      <ErrorNotice error={handOver.error} />
    </Dialog>
  );
}
