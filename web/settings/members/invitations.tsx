import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { fieldError, formError } from "../../api/refusal.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { ShownOnceDialog } from "../shown-once-dialog.tsx";

export function InvitationsSection(): ReactNode {
  const invitations = useQuery(useTRPC().invitations.list.queryOptions());
  return (
    <Section title="Open invitations" description="Links that someone can still join by.">
      <Loaded query={invitations}>
        {(open) =>
          open.length === 0 ? (
            <p className="rounded-lg border px-3.5 py-3 text-muted">No invitation is open.</p>
          ) : (
            <ul className="divide-y rounded-lg border">
              {open.map((invitation) => (
                <InvitationRow key={invitation.id} {...invitation} />
              ))}
            </ul>
          )
        }
      </Loaded>
    </Section>
  );
}

const ROLES = [
  { value: "member", label: "Member" },
  { value: "admin", label: "Admin" },
] as const;
const USES = [1, 5, 25, 100].map((value) => ({ value, label: formatCount(value, "person", "people") }));
const DAYS = [1, 7, 30].map((value) => ({ value, label: formatCount(value, "day") }));

export function InviteDialog({ onClose }: { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [typed, setTyped] = useState("");
  const [role, setRole] = useState<(typeof ROLES)[number]["value"]>("member");
  const [chosenUses, setUses] = useState(1);
  const [days, setDays] = useState(7);
  const email = typed.trim() || undefined;
  const uses = email ? 1 : chosenUses;
  const invite = useMutation(
    trpc.invitations.create.mutationOptions({
      meta: { inline: true },
      onSuccess: () => queryClient.invalidateQueries(trpc.invitations.list.pathFilter()),
    }),
  );
  if (invite.data) {
    return (
      <ShownOnceDialog
        title="Send this link"
        description={`It lets ${email ?? formatCount(uses, "person", "people")} join within ${formatCount(days, "day")}, and is shown only now.`}
        label="Invitation link"
        secret={invite.data.link}
        onClose={onClose}
      />
    );
  }
  return (
    <Dialog
      title="Invite people"
      description="You get a link to send them."
      onClose={onClose}
      onSubmit={() => invite.mutate({ email, role, uses, days })}
      submit={{ label: "Create link", busy: invite.isPending }}
    >
      <Labelled
        label="Email"
        aside="Optional"
        hint="Leave it empty, and anyone who has the link can join."
        error={fieldError(invite.error, "email")}
      >
        <Input type="email" autoComplete="off" value={typed} onChange={({ target }) => setTyped(target.value)} />
      </Labelled>
      <div className="grid gap-3 sm:grid-cols-3">
        <Labelled label="Role">
          <Select value={role} options={ROLES} onChange={setRole} />
        </Labelled>
        <Labelled label="Works for">
          <Select value={uses} options={USES} disabled={email !== undefined} onChange={setUses} />
        </Labelled>
        <Labelled label="Expires in">
          <Select value={days} options={DAYS} onChange={setDays} />
        </Labelled>
      </div>
      <ErrorNotice error={formError(invite.error)} />
    </Dialog>
  );
}

function InvitationRow(invitation: Outputs["invitations"]["list"][number]): ReactNode {
  const { id, email, role, uses_left, expires_at, inviter_name } = invitation;
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const revoke = useMutation(
    trpc.invitations.revoke.mutationOptions({
      onSuccess: () => toast("The link no longer works."),
      onSettled: () => queryClient.invalidateQueries(trpc.invitations.list.pathFilter()),
    }),
  );
  return (
    <li className="flex items-center gap-3 px-3.5 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2">
          <span className="truncate font-medium">{email ?? "Anyone with the link"}</span>
          {role === "admin" && <Badge tone="accent">Admin</Badge>}
        </p>
        <p className="text-muted text-sm">
          {joinFacts(
            `From ${inviter_name}`,
            !email && `${formatCount(uses_left, "use")} left`,
            `expires ${describeMoment(expires_at)}`,
          )}
        </p>
      </div>
      <Button size="sm" variant="danger" busy={revoke.isPending} onClick={() => revoke.mutate({ id })}>
        Revoke
      </Button>
    </li>
  );
}
