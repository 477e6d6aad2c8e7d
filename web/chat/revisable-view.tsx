import { useMutation, useQuery } from "@tanstack/react-query";
import { PencilLine, Sparkles } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Artifact } from "../../shared/run/run.ts";
import { isRevisable, type Revision } from "../../shared/run/run.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { ArtifactView } from "../artifacts/artifact-view.tsx";
import { Badge } from "../ui/badge.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loading } from "../ui/loading.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Select } from "../ui/select.tsx";
import { useChatAddress } from "./use-chat-address.ts";

interface RevisableViewProps {
  runId: string;
  /** What the stage produced. */
  artifact: Artifact;
  title?: string;
  className?: string;
  isMain?: boolean;
}

/** A run's artifact as it was last edited in chat, with its original and its other revisions a choice away. */
export function RevisableView({ runId, artifact: original, ...view }: RevisableViewProps): ReactNode {
  const query = useQuery(useTRPC().runs.revisions.queryOptions({ id: runId }));
  const revisions = query.data?.filter(({ revision_of }) => revision_of === original.id) ?? [];
  const latest = revisions.at(-1) ?? original;
  // A choice lasts until the next edit, which is then shown.
  const [choice, setChoice] = useState<{ id: string; whileLatest: string }>();
  const chosenId = choice?.whileLatest === latest.id ? choice.id : latest.id;
  const revision = revisions.find(({ id }) => id === chosenId);
  const shown = revision ?? original;
  // The original must not be taken, even for a moment, for what its reader last made of it.
  if (query.isPending) return <Loading label="Loading the result" />;

  const note = (
    <>
      {!query.data && <ErrorNotice error={query.error} />}
      {revisions.length > 0 && (
        <RevisionBar
          original={original}
          revisions={revisions}
          shown={revision}
          onChoose={(id) => setChoice({ id, whileLatest: latest.id })}
        />
      )}
    </>
  );
  const edit = isRevisable(shown) && <EditButton artifact={shown} isLatest={shown === latest} />;
  return <ArtifactView {...view} artifact={shown} action={edit} note={note} />;
}

interface RevisionBarProps {
  original: Artifact;
  revisions: Revision[];
  /** None while the original is shown. */
  shown: Revision | undefined;
  onChoose: (id: string) => void;
}

function RevisionBar({ original, revisions, shown, onChoose }: RevisionBarProps): ReactNode {
  const options = revisions.toReversed().map(({ id, number }) => ({ value: id, label: `Revision ${number}` }));
  return (
    <div className="flex shrink-0 items-center gap-2 border-b bg-subtle py-1.5 pr-2 pl-3">
      <p className="flex min-w-0 flex-1 flex-wrap items-center gap-x-2 text-muted text-sm">
        {shown ? (
          <>
            <Badge tone="accent" icon={PencilLine}>
              Edited in chat
            </Badge>{" "}
            {describeMoment(shown.created_at)}
          </>
        ) : (
          "As the run made it"
        )}
      </p>
      <Select
        aria-label="Revision shown"
        className="shrink-0"
        value={(shown ?? original).id}
        options={[...options, { value: original.id, label: "The original" }]}
        onChange={onChoose}
      />
    </div>
  );
}

/** Edits go on from what is shown: in the chat that has got that far, if there still is one, or else in a new one. */
function EditButton({ artifact, isLatest }: { artifact: Artifact; isLatest: boolean }): ReactNode {
  const [, open] = useChatAddress();
  const { chats } = useTRPCClient();
  const about = { artifact_id: artifact.id };
  const edit = useMutation({
    async mutationFn() {
      const [chat] = isLatest ? (await chats.list.query({ ...about, limit: 1 })).items : [];
      return chat ?? chats.create.mutate(about);
    },
    onSuccess: ({ id }) => open(id),
  });
  return (
    <IconButton
      icon={Sparkles}
      size="sm"
      label="Edit in chat"
      disabled={edit.isPending}
      onClick={() => edit.mutate()}
    />
  );
}
