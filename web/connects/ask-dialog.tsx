import { useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { ALERTS_PROVIDER, type AppConnect } from "../../shared/connects/shared-connect.ts";
import { useApp } from "../api/app.ts";
import { useActor } from "../api/session.ts";
import { useTRPC } from "../api/trpc.ts";
import { Checkbox } from "../ui/checkbox.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Textarea } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { GrantDialog, type Wish, withWish } from "./grant-dialog.tsx";
import { PurposeChoices } from "./purposes.tsx";
import { useRefreshConnects } from "./use-connects.ts";

interface AskDialogProps {
  providerId: string;
  wish?: Wish;
  onClose: () => void;
}

/** An editor asks the admins. An admin grants at once. */
export function AskDialog({ providerId, wish = {}, onClose }: AskDialogProps): ReactNode {
  const app = useApp();
  const isAdmin = useActor().role === "admin";
  const { data, error, isFetchedAfterMount } = useQuery(
    useTRPC().sharedConnects.ofApp.queryOptions({ app_id: app.id }, { staleTime: 0 }),
  );
  const entry = data?.find(({ provider }) => provider.id === providerId);
  if (!entry || !isFetchedAfterMount) return <ErrorNotice error={error} />;
  const wished = { with_draft: Boolean(entry.grant?.draft_wants_more.length), ...wish };
  return isAdmin ? (
    <GrantDialog provider={entry.provider} app={app} wish={wished} onClose={onClose} />
  ) : (
    <RequestDialog entry={entry} wish={wished} onClose={onClose} />
  );
}

function RequestDialog({ entry, wish, onClose }: { entry: AppConnect; wish: Wish; onClose: () => void }): ReactNode {
  const { provider, grant, request, is_used } = entry;
  const app = useApp();
  const refresh = useRefreshConnects();
  const isNew = !grant || grant.revoked;
  const usual = {
    for_runs: is_used || provider.id !== ALERTS_PROVIDER,
    for_alerts: !is_used && provider.id === ALERTS_PROVIDER && !wish.watches,
    watches: [],
  };
  const [purposes, setPurposes] = useState(() => withWish(request ?? (isNew ? usual : grant), wish));
  const [note, setNote] = useState(request?.note ?? "");
  const [withDraft, setWithDraft] = useState(wish.with_draft ?? false);
  const ask = useMutation(
    useTRPC().sharedConnects.request.mutationOptions({
      meta: { inline: true },
      async onSuccess(): Promise<void> {
        toast("The admins have been asked. Their answer comes to your Inbox.");
        await refresh();
        onClose();
      },
    }),
  );
  return (
    <Dialog
      title={isNew ? `Ask for a shared ${provider.name} connect` : `Ask for a new grant of “${grant.name}”`}
      description={`The admins will see the name of ${app.name}, who edits and runs it, and all that it reaches, such as its hosts and child Apps. They do not see its runs.`}
      onClose={onClose}
      onSubmit={() => ask.mutate({ app_id: app.id, provider: provider.id, ...purposes, note, with_draft: withDraft })}
      submit={{ label: "Ask the admins", busy: ask.isPending, disabled: !purposes.for_runs && !purposes.for_alerts }}
    >
      {request && (
        <Notice>
          {request.by} asked {describeMoment(request.requested_at)}. This takes the place of that request.
        </Notice>
      )}
      <Labelled label="Which account, and what for" hint="Optional.">
        <Textarea rows={3} maxLength={1000} value={note} onChange={({ target }) => setNote(target.value)} />
      </Labelled>
      <PurposeChoices provider={provider} value={purposes} onChange={setPurposes} />
      {purposes.for_runs && (
        <fieldset className="flex flex-col gap-2">
          <legend className="mb-2 font-medium">Besides the saved App</legend>
          <Checkbox
            label="Also ask for what the draft does, so that it can be tested"
            checked={withDraft}
            onChange={setWithDraft}
          />
        </fieldset>
      )}
      <ErrorNotice error={ask.error} />
    </Dialog>
  );
}
