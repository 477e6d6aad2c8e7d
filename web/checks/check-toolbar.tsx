import { useMutation, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { Play, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type CheckedEdition, MOST_REPEATS } from "../../shared/checks/check-run.ts";
import { useApp } from "../api/app.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Select, type SelectOption } from "../ui/select.tsx";
import { Switch } from "../ui/switch.tsx";
import { editionLabel } from "../versions/edition.ts";
import type { Sides } from "./use-sides.ts";

const REPEATS = Array.from({ length: MOST_REPEATS }, (_, index) => ({
  value: index + 1,
  label: index === 0 ? "once" : `${index + 1} times`,
}));

interface CheckToolbarProps {
  sides: Sides;
  /** Sends an editor's last edits of the draft. */
  flush: (() => Promise<void>) | undefined;
}

export function CheckToolbar({ sides, flush }: CheckToolbarProps): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const { checks } = useTRPCClient();
  const queryClient = useQueryClient();
  const navigate = useNavigate({ from: "/apps/$appId/checks" });
  const [repeats, setRepeats] = useState(1);
  const [reuse, setReuse] = useState(true);
  const running = sides.all.flatMap(({ run }) => (run?.status === "running" ? [run.id] : []));
  const onSettled = (): Promise<void> => queryClient.invalidateQueries(trpc.checks.pathFilter());

  const start = useMutation({
    meta: { inline: true },
    onSettled,
    async mutationFn() {
      await flush?.();
      // Both sides get the same examples, or there would be nothing to compare.
      const request = { id: app.id, examples_from: flush ? "draft" : app.version, repeats, reuse } as const;
      let compared_with: string | undefined;
      for (const { edition } of sides.all) {
        compared_with = (await checks.run.mutate({ ...request, version: edition, compared_with })).id;
      }
    },
  });
  const cancel = useMutation({
    onSettled,
    async mutationFn() {
      // The later one first, or it would start as the earlier one stops.
      for (const id of running.toReversed()) await checks.cancel.mutate({ id });
    },
  });

  const versions = Array.from({ length: app.version }, (_, back) => app.version - back);
  const editions: CheckedEdition[] = flush ? ["draft", ...versions] : versions;
  const options = editions.map((value) => ({ value, label: editionLabel(value) }));
  const others: SelectOption<CheckedEdition | "none">[] = options.filter(({ value }) => value !== sides.to.edition);
  const pair = { from: sides.from?.edition ?? "none", to: sides.to.edition } as const;
  const show = (ends: Partial<typeof pair>): unknown =>
    navigate({ search: ({ example }) => ({ ...pair, ...ends, example }) });
  return (
    <div className="flex shrink-0 flex-col gap-2.5 border-b px-4 py-2.5">
      <div className="flex flex-wrap items-center gap-2">
        <span className="font-semibold">Check</span>
        <Select aria-label="Version to check" value={pair.to} options={options} onChange={(to) => show({ to })} />
        <span className="text-muted">against</span>
        <Select
          aria-label="Version to compare with"
          value={pair.from}
          options={[{ value: "none", label: "nothing" }, ...others]}
          onChange={(from) => show({ from })}
        />
        <Select aria-label="Repeats" value={repeats} options={REPEATS} onChange={setRepeats} />
        <Switch
          label={repeats > 1 ? "Repeats reuse nothing" : "Reuse unchanged stages"}
          checked={reuse && repeats === 1}
          disabled={repeats > 1}
          onChange={setReuse}
          className="mr-auto ml-2"
        />
        <span className="text-muted text-sm">
          {app.can.run ? "Dry runs: nothing is sent" : `Only ${app.run_role} may run this App`}
        </span>
        {running.length > 0 ? (
          <Button icon={Square} busy={cancel.isPending} onClick={() => cancel.mutate()}>
            Cancel
          </Button>
        ) : (
          <Button
            variant="primary"
            icon={Play}
            busy={start.isPending}
            disabled={!app.can.run}
            onClick={() => start.mutate()}
          >
            Run checks
          </Button>
        )}
      </div>
      <ErrorNotice error={start.error} />
    </div>
  );
}
