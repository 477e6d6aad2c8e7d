import { useMutation, useQuery } from "@tanstack/react-query";
import { GitPullRequest, Hash, type LucideIcon, Mail, Plug, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { SetupView } from "../../../shared/connects/integration.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { SetupDialog, useRefreshSetups } from "./setup-dialog.tsx";

export function SetupSection(): ReactNode {
  const setups = useQuery(useTRPC().connects.setups.queryOptions());
  const [editing, setEditing] = useState<{ setup?: SetupView }>();
  const [removing, setRemoving] = useState<SetupView>();
  return (
    <Section
      title="Providers"
      description="Register Stagecraft with each one once. Everyone then authorizes for themselves."
      action={
        <Button icon={Plus} onClick={() => setEditing({})}>
          Add a service
        </Button>
      }
    >
      <Loaded query={setups}>
        {({ providers, redirect_uri }) => (
          <>
            <ul className="divide-y rounded-lg border">
              {providers.map((setup) => (
                <li key={setup.id} aria-label={setup.name} className="flex flex-wrap items-center gap-3 px-3.5 py-2.5">
                  <ProviderIcon id={setup.id} />
                  <div className="min-w-40 flex-1">
                    <p className="font-medium">
                      {setup.name} <code className="ml-1 font-normal text-muted text-sm">{setup.id}</code>{" "}
                      {setup.secret_lost && <Badge tone="warning">Secret missing</Badge>}
                    </p>
                    <p className="wrap-anywhere text-muted text-sm">{describe(setup)}</p>
                  </div>
                  <Button size="sm" onClick={() => setEditing({ setup })}>
                    {setup.secret_lost ? "Enter the secret" : setup.saved ? "Edit" : "Set up"}
                  </Button>
                  {setup.saved && (
                    <Button size="sm" variant="danger" onClick={() => setRemoving(setup)}>
                      Remove
                    </Button>
                  )}
                </li>
              ))}
            </ul>
            {editing && (
              <SetupDialog
                saved={editing.setup}
                takenIds={providers.map(({ id }) => id)}
                redirectUri={redirect_uri}
                onClose={() => setEditing(undefined)}
              />
            )}
          </>
        )}
      </Loaded>
      {removing && <RemoveDialog setup={removing} onClose={() => setRemoving(undefined)} />}
    </Section>
  );
}

const ICONS = new Map<string, LucideIcon>([
  ["google", Mail],
  ["slack", Hash],
  ["github", GitPullRequest],
]);

export function ProviderIcon({ id }: { id: string }): ReactNode {
  const Icon = ICONS.get(id) ?? Plug;
  return (
    <span className="flex size-8 shrink-0 items-center justify-center rounded-md bg-fill text-muted">
      <Icon size={16} />
    </span>
  );
}

function describe({ client_id, takes_key, service, people, secret_lost }: SetupView): string {
  if (secret_lost) return "Its client secret was not restored from the backup";
  const way = client_id
    ? "OAuth is set up"
    : service
      ? "Each person’s API key"
      : takes_key
        ? "Not set up. A pasted key works already"
        : "Not set up";
  return joinFacts(way, people > 0 && `${people} connected`);
}

function RemoveDialog({ setup, onClose }: { setup: SetupView; onClose: () => void }): ReactNode {
  const refresh = useRefreshSetups();
  const remove = useMutation(
    useTRPC().connects.removeSetup.mutationOptions({ onSuccess: () => refresh().then(onClose) }),
  );
  return (
    <Dialog
      title={`Remove the set-up of ${setup.name}?`}
      description="Everyone’s connect to it is deleted, and the Apps that need it stop running."
      onClose={onClose}
      onSubmit={() => remove.mutate({ id: setup.id })}
      submit={{ label: "Remove", variant: "danger", busy: remove.isPending }}
    />
  );
}
