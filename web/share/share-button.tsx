import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link2, Share2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { type Inputs, type Outputs, useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded } from "../ui/loading.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { Notice } from "../ui/notice.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { Select } from "../ui/select.tsx";

export function ShareRunButton({ runId }: { runId: string }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button icon={Share2} onClick={() => setOpen(true)}>
        Share
      </Button>
      {isOpen && (
        <ShareDialog
          title="Share this run"
          description="A link shows the form’s answers, the progress and the final artifacts, without edits made in chat. Those who can open the App also see each stage’s trace and artifacts."
          subject={{ execution_id: runId }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}

export function ShareArtifactButton({ artifact }: { artifact: { id: string; name: string } }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <IconButton icon={Share2} size="sm" label="Share by a link" onClick={() => setOpen(true)} />
      {isOpen && (
        <ShareDialog
          title={`Share ${artifact.name}`}
          description="A link shows this artifact, and nothing else of the run."
          subject={{ artifact_id: artifact.id }}
          onClose={() => setOpen(false)}
        />
      )}
    </>
  );
}

interface ShareDialogProps {
  title: string;
  description: string;
  subject: Inputs["shares"]["list"];
  onClose: () => void;
}

function ShareDialog({ subject, ...dialog }: ShareDialogProps): ReactNode {
  const shares = useQuery(useTRPC().shares.list.queryOptions(subject, { gcTime: 0 }));
  return (
    <Dialog {...dialog} actions={<Button onClick={dialog.onClose}>Done</Button>}>
      <Loaded query={shares}>
        {({ widest_audience, links }) => (
          <>
            {widest_audience === "nobody" ? (
              <Notice title="This App is private">
                No link opens until its owner shares it with the team or makes it public, in the App’s Settings.
              </Notice>
            ) : (
              <NewShare subject={subject} widest={widest_audience} />
            )}
            {links.length > 0 && (
              <ul aria-label="Links" className="divide-y rounded-lg border">
                {links.map((link) => (
                  <ShareRow key={link.id} link={link} />
                ))}
              </ul>
            )}
          </>
        )}
      </Loaded>
    </Dialog>
  );
}

function ShareRow({ link }: { link: Outputs["shares"]["create"] }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const revoke = useMutation(
    trpc.shares.revoke.mutationOptions({
      onSuccess: () => queryClient.invalidateQueries(trpc.shares.list.pathFilter()),
    }),
  );
  return (
    <li className="flex flex-col gap-1.5 p-3 pb-2">
      <CopyField label="Link" text={link.url} />
      <div className="flex items-center justify-between gap-2 text-muted text-sm">
        {joinFacts(
          AUDIENCES[link.opens_for],
          link.expires_at ? `expires ${describeMoment(link.expires_at)}` : "does not expire",
        )}
        <Button variant="ghost" size="sm" busy={revoke.isPending} onClick={() => revoke.mutate({ id: link.id })}>
          Revoke
        </Button>
      </div>
    </li>
  );
}

const AUDIENCES = { nobody: "Only you", members: "Signed-in members", anyone: "Anyone with the link" };

const HOUR_MS = 60 * 60 * 1000;
const NEVER = 0;
const HOURS = [
  { value: 1, label: "In an hour" },
  { value: 24, label: "In a day" },
  { value: 7 * 24, label: "In 7 days" },
  { value: 30 * 24, label: "In 30 days" },
  { value: NEVER, label: "Never" },
];

interface NewShareProps {
  subject: Inputs["shares"]["list"];
  widest: "members" | "anyone";
}

function NewShare({ subject, widest }: NewShareProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [audience, setAudience] = useState(widest);
  const [hours, setHours] = useState(7 * 24);
  const create = useMutation(
    trpc.shares.create.mutationOptions({
      meta: { inline: true },
      onSuccess: () => queryClient.invalidateQueries(trpc.shares.list.pathFilter()),
    }),
  );
  const audiences = [
    { value: "members", label: AUDIENCES.members },
    {
      value: "anyone",
      label: widest === "anyone" ? AUDIENCES.anyone : "Anyone (public Apps only)",
      disabled: widest !== "anyone",
    },
  ] as const;

  function submit(): void {
    const expires_at = hours === NEVER ? null : new Date(Date.now() + hours * HOUR_MS).toISOString();
    create.mutate({ ...subject, audience, expires_at });
  }

  return (
    <>
      <div className="flex flex-wrap items-end gap-2">
        <Labelled label="Opens for" className="flex-1 basis-44">
          <Select value={audience} options={audiences} onChange={setAudience} />
        </Labelled>
        <Labelled label="Expires" className="w-28">
          <Select value={hours} options={HOURS} onChange={setHours} />
        </Labelled>
        <Button variant="primary" icon={Link2} className="mb-px" busy={create.isPending} onClick={submit}>
          Create link
        </Button>
      </div>
      <ErrorNotice error={create.error} />
    </>
  );
}
