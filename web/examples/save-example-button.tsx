import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { FlaskConical } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { reviewOf } from "../../shared/kinds/registry.ts";
import { LIMITS } from "../../shared/limits.ts";
import { useApp } from "../api/app.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { Switch } from "../ui/switch.tsx";

const LONGEST_SUGGESTION = 60;

interface EndedRun {
  id: string;
  definition: AppDefinition;
  input: Record<string, unknown>;
  created_at: string;
}

export function SaveExampleButton({ run }: { run: EndedRun }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (!useApp().can.edit) return null;
  return (
    <>
      <Button icon={FlaskConical} onClick={() => setOpen(true)}>
        <span className="max-sm:sr-only">Keep as example</span>
      </Button>
      {isOpen && <SaveExampleDialog run={run} onClose={() => setOpen(false)} />}
    </>
  );
}

function suggestName({ definition, input, created_at }: EndedRun): string {
  const texts = definition.input_schema.filter(({ type }) => type.startsWith("text")).map(({ id }) => input[id]);
  const first = texts.find((text) => typeof text === "string");
  // The name lasts, so it cannot say "today".
  const when = new Date(created_at).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });
  return first?.trim().split("\n")[0]?.slice(0, LONGEST_SUGGESTION) || `Run of ${when}`;
}

function SaveExampleDialog({ run, onClose }: { run: EndedRun; onClose: () => void }): ReactNode {
  const app = useApp();
  const { examples } = useTRPC();
  const queryClient = useQueryClient();
  const navigate = useNavigate();
  const [name, setName] = useState(() => suggestName(run));
  const [keepsReviews, setKeepsReviews] = useState(true);
  const audience = useQuery(examples.audience.queryOptions({ app_id: app.id }, { gcTime: 0 }));
  const save = useMutation(
    examples.save.mutationOptions({
      meta: { inline: true },
      async onSuccess({ id }) {
        onClose();
        const open = (): unknown =>
          navigate({ to: "/apps/$appId/checks", params: { appId: app.id }, search: { example: id } });
        toast.success("Kept as an example", { action: { label: "Add checks", onClick: open } });
        await queryClient.invalidateQueries(examples.pathFilter());
      },
    }),
  );
  const canSave = audience.isSuccess && name.trim() !== "";
  return (
    <Dialog
      title="Keep as an example"
      description="Checks will run its answers and files again, against any version."
      onClose={onClose}
      onSubmit={() => canSave && save.mutate({ execution_id: run.id, name, keep_reviews: keepsReviews })}
      submit={{ label: "Keep", busy: save.isPending, disabled: !canSave }}
    >
      <Labelled label="Name">
        <Input value={name} maxLength={LIMITS.exampleName} onChange={(event) => setName(event.target.value)} />
      </Labelled>
      {run.definition.stages.some(reviewOf) && (
        <Switch
          checked={keepsReviews}
          onChange={setKeepsReviews}
          label="Keep the review decisions"
          hint="Later stages get what was edited in this run. Otherwise each review is approved as it stands."
        />
      )}
      {audience.data && (
        <Notice tone="info" title="Who will see its inputs">
          The App’s owner and editors, now and later: {new Intl.ListFormat("en").format(audience.data)}. It is kept
          until one of them deletes it, and is never forked or exported.
        </Notice>
      )}
      <ErrorNotice error={save.error ?? audience.error} />
    </Dialog>
  );
}
