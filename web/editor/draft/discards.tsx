import { type UseMutationResult, useMutation, useQuery } from "@tanstack/react-query";
import { ArchiveRestore, X } from "lucide-react";
import { type ReactNode, Suspense, useState } from "react";
import { toast } from "sonner";
import type { Resolutions } from "../../../shared/change/clash.ts";
import { diffDefinitions } from "../../../shared/change/diff.ts";
import { type Author, DAYS_DISCARDS_KEPT, type Discard } from "../../../shared/change/draft-protocol.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Select } from "../../ui/select.tsx";
import { clashesIn } from "../../versions/clashes.ts";
import { LazyClashScreen } from "./clash-screen.ts";
import { DraftChanges } from "./draft-changes.tsx";
import { useDraft, useDraftSession } from "./draft-context.ts";

const CLASH_WORDS = {
  mine: { one: "Keep the draft's", all: "Keep all of the draft's" },
  theirs: { one: "Bring it back", all: "Bring all back" },
};

export function listNames(authors: Author[], userId: string): string {
  return new Intl.ListFormat("en-GB").format(authors.map(({ id, name }) => (id === userId ? "you" : name)));
}

/** Tells whoever discarded changes, and whoever had written them, that they can be brought back. */
export function DiscardBanner(): ReactNode {
  const { appId } = useDraftSession();
  const userId = useActor().id;
  const key = `stagecraft.discard-seen.${userId}.${appId}`;
  const [seenUntil, setSeenUntil] = useState(() => localStorage.getItem(key) ?? "");
  const [opened, setOpened] = useState<Discard>();
  const discard = useDraft((draft) => draft.discards).find(
    ({ at, by, authors }) => at > seenUntil && [by, ...authors].some(({ id }) => id === userId),
  );
  if (!discard) return null;

  function dismiss({ at }: Discard): void {
    setSeenUntil(at);
    localStorage.setItem(key, at);
  }

  return (
    <div role="status" className="flex items-center gap-2 border-b bg-subtle px-4 py-1.5">
      <ArchiveRestore size={14} className="shrink-0 text-muted" />
      <p className="min-w-0 flex-1">{describe(discard, userId)}.</p>
      <Button size="sm" onClick={() => setOpened(discard)}>
        Bring back…
      </Button>
      <IconButton size="sm" icon={X} label="Dismiss" onClick={() => dismiss(discard)} />
      {opened === discard && <DiscardsDialog first={discard} onClose={() => setOpened(undefined)} />}
    </div>
  );
}

/** The way to every discard that is kept, for any editor. */
export function DiscardsButton(): ReactNode {
  const latest = useDraft((draft) => draft.discards[0]);
  const [opened, setOpened] = useState<Discard>();
  return (
    <>
      {latest && <IconButton icon={ArchiveRestore} label="Discarded changes" onClick={() => setOpened(latest)} />}
      {opened && <DiscardsDialog first={opened} onClose={() => setOpened(undefined)} />}
    </>
  );
}

function describe({ by, authors, at }: Discard, userId: string): string {
  const isOwn = authors.every(({ id }) => id === by.id);
  const whose = isOwn ? "changes" : `changes by ${listNames(authors, userId)}`;
  return `${by.id === userId ? "You" : by.name} discarded ${whose} ${describeMoment(at)}`;
}

function DiscardsDialog({ first, onClose }: { first: Discard; onClose: () => void }): ReactNode {
  const { appId } = useDraftSession();
  const userId = useActor().id;
  const discards = useDraft((draft) => draft.discards);
  const [chosen, setChosen] = useState(first);
  const contents = useQuery(useTRPC().drafts.discarded.queryOptions({ app_id: appId, id: chosen.id }));
  const { restore, attempt } = useRestore(chosen.id, onClose);
  const clashes = clashesIn(attempt.error);

  if (clashes.length > 0) {
    return (
      <Dialog wide title="Bring back discarded changes" onClose={onClose}>
        <Notice tone="warning">The draft has been changed in the same places since. Choose what it keeps.</Notice>
        <Suspense>
          <LazyClashScreen
            clashes={clashes}
            mineLabel="This draft"
            theirsLabel="Discarded"
            words={CLASH_WORDS}
            settleLabel="Bring back"
            onSettle={restore}
          />
        </Suspense>
      </Dialog>
    );
  }
  return (
    <Dialog
      wide
      title="Bring back discarded changes"
      description={`They are merged into the draft. Discarded changes are kept for ${DAYS_DISCARDS_KEPT} days.`}
      onClose={onClose}
      onSubmit={() => attempt.isPending || attempt.mutate()}
      submit={{ label: "Bring back", busy: attempt.isPending }}
    >
      {discards.length > 1 ? (
        <Labelled label="Which changes">
          <Select
            value={chosen.id}
            options={discards.map((each) => ({ value: each.id, label: describe(each, userId) }))}
            onChange={(id) => setChosen(discards.find((each) => each.id === id) ?? chosen)}
          />
        </Labelled>
      ) : (
        <p>{describe(chosen, userId)}.</p>
      )}
      <ErrorNotice error={attempt.error} />
      <Loaded query={contents}>
        {({ base, definition }) => {
          const changes = diffDefinitions(base, definition);
          return changes.length > 0 ? (
            <DraftChanges changes={changes} />
          ) : (
            <p className="text-muted">Only the layout had changed.</p>
          );
        }}
      </Loaded>
    </Dialog>
  );
}

function useRestore(
  id: string,
  onDone: () => void,
): { restore(resolutions?: Resolutions): Promise<void>; attempt: UseMutationResult<void, Error, void> } {
  const { appId, actions } = useDraftSession();
  const client = useTRPCClient();
  async function restore(resolutions?: Resolutions): Promise<void> {
    await actions.flush();
    const { patch } = await client.drafts.restore.mutate({ app_id: appId, id, resolutions });
    onDone();
    toast.success("The discarded changes are back");
    await actions.reload(patch);
  }
  return { restore, attempt: useMutation({ meta: { inline: true }, mutationFn: () => restore() }) };
}
