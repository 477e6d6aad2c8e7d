import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";

const FOR_GOOD = 0;
const USUAL_DAYS = [7, 30, 90, 365];

export function RetentionSettings(): ReactNode {
  const retention = useQuery(useTRPC().retention.get.queryOptions());
  return (
    <Section
      title="Run history"
      description="How long a run is kept after it ends, with its inputs, trace and results."
    >
      <Loaded query={retention}>{(saved) => <RetentionForm saved={saved} />}</Loaded>
    </Section>
  );
}

function RetentionForm({ saved }: { saved: Outputs["retention"]["get"] }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const savedDays = saved.run_days ?? FOR_GOOD;
  const [days, setDays] = useState(savedDays);
  const save = useMutation(
    trpc.retention.set.mutationOptions({
      onSuccess(retention): void {
        queryClient.setQueryData(trpc.retention.get.queryKey(), retention);
        toast("Saved.");
      },
    }),
  );
  const options = [...new Set([FOR_GOOD, savedDays, ...USUAL_DAYS])]
    .sort((a, b) => a - b)
    .map((value) => ({ value, label: value === FOR_GOOD ? "For good" : `For ${describeDays(value)}` }));
  const shortens = days !== FOR_GOOD && (savedDays === FOR_GOOD || days < savedDays);

  return (
    <div className="flex max-w-100 flex-col gap-3.5">
      <Labelled label="Keep runs" hint={`Test runs are kept for ${describeDays(saved.test_run_days)} at most.`}>
        <Select value={days} options={options} onChange={setDays} />
      </Labelled>
      {shortens && (
        <Notice tone="warning">
          Runs that ended more than {describeDays(days)} ago will be deleted. That cannot be undone.
        </Notice>
      )}
      <Button
        variant="primary"
        className="self-start"
        disabled={days === savedDays}
        busy={save.isPending}
        onClick={() => save.mutate({ run_days: days === FOR_GOOD ? null : days })}
      >
        Save
      </Button>
    </div>
  );
}

function describeDays(days: number): string {
  return days === 1 ? "1 day" : `${days} days`;
}
