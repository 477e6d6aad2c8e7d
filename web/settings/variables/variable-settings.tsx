import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Braces, Pencil, Plus, Trash2 } from "lucide-react";
import { Fragment, type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { Variables, VariableValue } from "../../../shared/variables.ts";
import { useActor } from "../../api/session.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { VariableDialog, WhomToAsk } from "./variable-dialog.tsx";

type Uses = Outputs["variables"]["uses"][number];

export function VariableSettings(): ReactNode {
  const trpc = useTRPC();
  const isAdmin = useActor().role === "admin";
  const variables = useQuery(trpc.variables.list.queryOptions());
  const uses = useQuery(trpc.variables.uses.queryOptions());
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title="Variables"
      description={
        <>
          Addresses, channel names and other settings that Apps share, read as{" "}
          <code className="text-sm">{"{{vars.name}}"}</code>. A change reaches every App from its next run.{" "}
          {!isAdmin && (
            <>
              Only admins change them. <WhomToAsk />
            </>
          )}
        </>
      }
      action={
        isAdmin && (
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add variable
          </Button>
        )
      }
    >
      <Notice>
        Variables are not secrets: every member can read them, and they show in runs and the audit log. Keep passwords
        and keys in{" "}
        <Link to="/settings/$section" params={{ section: "connects" }} className="link">
          Connects
        </Link>
        .
      </Notice>
      <Loaded query={variables}>
        {(values) => <Loaded query={uses}>{(used) => <VariableList variables={values} uses={used} />}</Loaded>}
      </Loaded>
      {adding && <VariableDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

/** Those that an App uses and the workspace lacks come first. */
function VariableList({ variables, uses }: { variables: Variables; uses: Uses[] }): ReactNode {
  const values = new Map(Object.entries(variables));
  const names = [...uses.map(({ name }) => name).filter((name) => !values.has(name)), ...values.keys()];
  if (names.length === 0) {
    return (
      <EmptyState icon={Braces} title="No variables yet">
        With an address in a variable, moving a service is one change here, and no change to any App.
      </EmptyState>
    );
  }
  return (
    <ul aria-label="Variables" className="divide-y rounded-lg border">
      {names.map((name) => (
        <VariableRow key={name} name={name} value={values.get(name)} uses={uses.find((each) => each.name === name)} />
      ))}
    </ul>
  );
}

interface VariableRowProps {
  name: string;
  value: VariableValue | undefined;
  uses: Uses | undefined;
}

function VariableRow({ name, value, uses }: VariableRowProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const isAdmin = useActor().role === "admin";
  const [open, setOpen] = useState<"edit" | "remove">();
  const close = (): void => setOpen(undefined);
  const show = (variables: Outputs["variables"]["list"]): unknown =>
    queryClient.setQueryData(trpc.variables.list.queryKey(), variables);
  const restore = useMutation(trpc.variables.set.mutationOptions({ onSuccess: show }));
  const remove = useMutation(
    trpc.variables.remove.mutationOptions({
      onSuccess(variables) {
        const undo = (): void => restore.mutate({ name, value: value ?? "", previous: null });
        toast(`Removed ${name}.`, { action: { label: "Undo", onClick: undo } });
        close();
        show(variables);
      },
    }),
  );
  return (
    <li className="flex items-start gap-3 px-3.5 py-2.5">
      <div className="flex min-w-0 flex-1 flex-col gap-1">
        <div className="flex flex-wrap items-baseline gap-x-3 gap-y-0.5">
          <code className="wrap-anywhere font-semibold text-sm sm:min-w-36">{name}</code>
          {value === undefined ? <Badge tone="danger">Missing</Badge> : <Value value={value} />}
        </div>
        <p className="text-muted text-sm">
          {uses ? (
            <>
              Used by <Users uses={uses} />
            </>
          ) : (
            "No App names it"
          )}
        </p>
      </div>
      {isAdmin && value === undefined && (
        <Button size="sm" icon={Plus} aria-label={`Add ${name}`} onClick={() => setOpen("edit")}>
          Add
        </Button>
      )}
      {isAdmin && value !== undefined && (
        <span className="flex gap-1.5">
          <IconButton size="sm" icon={Pencil} label={`Change ${name}`} onClick={() => setOpen("edit")} />
          <IconButton
            size="sm"
            icon={Trash2}
            label={`Remove ${name}`}
            onClick={() => (uses ? setOpen("remove") : remove.mutate({ name }))}
          />
        </span>
      )}
      {open === "edit" && (
        <VariableDialog name={name} saved={value} onClose={close}>
          {uses && (
            <p className="text-muted">
              New runs of <Users uses={uses} /> will use this value. Runs under way keep theirs.
            </p>
          )}
        </VariableDialog>
      )}
      {open === "remove" && uses && (
        <Dialog
          title={`Remove ${name}?`}
          onClose={close}
          onSubmit={() => remove.mutate({ name })}
          submit={{ label: "Remove", variant: "danger", busy: remove.isPending }}
        >
          <ul className="flex list-disc flex-col gap-1 pl-5">
            {uses.apps.flatMap((app) =>
              app.parts.map((part) => (
                <li key={`${app.id} ${part}`}>
                  <b className="font-semibold">{app.name}</b>: {BREAKS[part]}
                </li>
              )),
            )}
            {uses.other_apps > 0 && <li>{formatCount(uses.other_apps, "private App")} will stop working.</li>}
          </ul>
          <p className="text-muted">Runs under way keep its value.</p>
        </Dialog>
      )}
    </li>
  );
}

const BREAKS: Record<Uses["apps"][number]["parts"][number], string> = {
  stages: "its runs will fail before they start, and so will those of any App that runs it.",
  checks: "the checks that name it cannot be decided.",
  trigger: "a trigger will keep its events, and start no run.",
  webhook: "a webhook will not be sent.",
};

function Value({ value }: { value: VariableValue }): ReactNode {
  if (value === "") return <span className="text-muted">Empty</span>;
  const text = typeof value === "boolean" ? (value ? "Yes" : "No") : String(value);
  return <span className="wrap-anywhere line-clamp-3 min-w-0 whitespace-pre-wrap">{text}</span>;
}

function Users({ uses: { apps, other_apps } }: { uses: Uses }): ReactNode {
  return (
    <>
      {apps.map(({ id, name }, index) => (
        <Fragment key={id}>
          {index > 0 && ", "}
          <Link to="/apps/$appId" params={{ appId: id }} className="link">
            {name}
          </Link>
        </Fragment>
      ))}
      {other_apps > 0 && `${apps.length > 0 ? " and " : ""}${formatCount(other_apps, "private App")}`}
    </>
  );
}
