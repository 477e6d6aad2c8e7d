import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { GrantRequest } from "../../../shared/connects/shared-connect.ts";
import { refusalOf } from "../../api/refusal.ts";
import { useTRPC } from "../../api/trpc.ts";
import { GrantDialog } from "../../connects/grant-dialog.tsx";
import { describePurposes } from "../../connects/purposes.tsx";
import { useRefreshConnects } from "../../connects/use-connects.ts";
import { useShownByHash } from "../../connects/use-shown-by-hash.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input, Textarea } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { Notice } from "../../ui/notice.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { SharedRow } from "./shared-row.tsx";

/** For admins. */
export function SharedSection(): ReactNode {
  const { sharedConnects } = useTRPC();
  const shared = useQuery(sharedConnects.list.queryOptions(undefined, { staleTime: 0 }));
  const requests = useQuery(sharedConnects.requests.queryOptions(undefined, { staleTime: 0 }));
  const [isAdding, setAdding] = useState(false);
  const [addedId, setAddedId] = useState<string>();
  return (
    <div ref={useShownByHash("shared-connects", shared.isSuccess)} className="scroll-mt-6">
      <Section
        title="Shared connects"
        description="Accounts of the team’s, such as the support mailbox. Only the Apps that you grant one to can use it, and nobody can read its key."
        action={
          <Button icon={Plus} onClick={() => setAdding(true)}>
            Add a shared connect
          </Button>
        }
      >
        {requests.data?.map((request) => (
          <Request key={`${request.app.id} ${request.provider.id}`} request={request} />
        ))}
        <ErrorNotice error={requests.error} />
        <Loaded query={shared}>
          {(list) =>
            list.length === 0 ? (
              <p className="rounded-lg border px-3.5 py-3 text-muted">There is none yet.</p>
            ) : (
              <ul className="divide-y rounded-lg border">
                {list.map((each) => (
                  <SharedRow key={each.id} shared={each} isNew={each.id === addedId} />
                ))}
              </ul>
            )
          }
        </Loaded>
        {isAdding && (
          <AddDialog wanted={requests.data?.[0]?.provider.id} onAdded={setAddedId} onClose={() => setAdding(false)} />
        )}
      </Section>
    </div>
  );
}

interface AddDialogProps {
  /** The provider that someone is waiting for. */
  wanted?: string;
  onAdded: (id: string) => void;
  onClose: () => void;
}

function AddDialog({ wanted, onAdded, onClose }: AddDialogProps): ReactNode {
  const trpc = useTRPC();
  const refresh = useRefreshConnects();
  const providers = useQuery(trpc.connects.list.queryOptions()).data ?? [];
  const [name, setName] = useState("");
  const [providerId, setProviderId] = useState(wanted);
  const provider = providers.find(({ id }) => id === providerId);
  const isUsable = provider && (provider.can_authorize || provider.key || provider.login);
  const make = useMutation(
    trpc.sharedConnects.make.mutationOptions({
      meta: { inline: true },
      async onSuccess({ id }): Promise<void> {
        onAdded(id);
        onClose();
        await refresh();
      },
    }),
  );
  const misnamed = refusalOf(make.error)?.issues.find(({ path }) => path === "name")?.message;
  return (
    <Dialog
      title="Add a shared connect"
      description="It belongs to the workspace, and stays when you leave."
      onClose={onClose}
      onSubmit={() => provider && make.mutate({ name, provider: provider.id })}
      submit={{ label: "Continue", busy: make.isPending, disabled: !isUsable }}
    >
      <Labelled label="Name" hint="Whoever runs an App that has it sees this." error={misnamed}>
        <Input placeholder="Support mailbox" value={name} onChange={({ target }) => setName(target.value)} />
      </Labelled>
      <Labelled
        label="Service"
        error={provider && !isUsable && `Set ${provider.name} up first, further down this page.`}
      >
        <Select
          value={providerId}
          options={providers.map((each) => ({ value: each.id, label: each.name }))}
          onChange={setProviderId}
        />
      </Labelled>
      <ErrorNotice error={misnamed ? null : make.error} />
    </Dialog>
  );
}

function Request({ request }: { request: GrantRequest }): ReactNode {
  const { app, provider, by, note, requested_at } = request;
  const [dialog, setDialog] = useState<"grant" | "decline">();
  const [answer, setAnswer] = useState("");
  const close = (): void => setDialog(undefined);
  const decline = useMutation(useTRPC().sharedConnects.decline.mutationOptions({ onSettled: useRefreshConnects() }));
  const actions = (
    <>
      <Button size="sm" variant="primary" onClick={() => setDialog("grant")}>
        Review
      </Button>
      <Button size="sm" onClick={() => setDialog("decline")}>
        Decline
      </Button>
    </>
  );
  return (
    <>
      <Notice tone="info" title={`${by} asks for a shared ${provider.name} connect for ${app.name}`} action={actions}>
        {note && <p className="whitespace-pre-wrap">{note}</p>}
        {joinFacts(describePurposes(request), describeMoment(requested_at))}
      </Notice>
      {dialog === "grant" && <GrantDialog provider={provider} app={app} onClose={close} />}
      {dialog === "decline" && (
        <Dialog
          title={`Decline the request for ${app.name}?`}
          description="Its editors are told. What was granted before stays as it is."
          onClose={close}
          onSubmit={() => decline.mutate({ app_id: app.id, provider: provider.id, note: answer })}
          submit={{ label: "Decline", variant: "danger", busy: decline.isPending }}
        >
          <Labelled label="Why" hint="Optional.">
            <Textarea rows={3} maxLength={1000} value={answer} onChange={({ target }) => setAnswer(target.value)} />
          </Labelled>
        </Dialog>
      )}
    </>
  );
}
