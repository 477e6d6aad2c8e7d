import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { useNavigate, useSearch } from "@tanstack/react-router";
import { Ellipsis, KeyRound, Shield, ShieldOff, UserMinus, UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { fieldError, formError } from "../../api/refusal.ts";
import { useActor } from "../../api/session.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Menu, type MenuItem } from "../../ui/menu.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { ShownOnceDialog } from "../../ui/shown-once-dialog.tsx";
import { HandoverDialog } from "./handover-dialog.tsx";
import { LeftAppsSection } from "./left-apps-section.tsx";
import { type MemberAmong, RemoveMemberDialog } from "./remove-member-dialog.tsx";

export function MemberSettings(): ReactNode {
  const isAdmin = useActor().role === "admin";
  const members = useQuery(useTRPC().accounts.members.queryOptions());
  const [inviting, setInviting] = useState(false);
  const { handover } = useSearch({ from: "/workspace/settings/$section" });
  const navigate = useNavigate({ from: "/settings/$section" });
  return (
    <>
      {handover && <HandoverDialog memberId={handover} onClose={() => void navigate({ search: {} })} />}
      <Section
        title="Members"
        description={
          isAdmin
            ? "Admins manage members and settings. The role does not open private Apps or runs."
            : "An admin can invite more."
        }
        action={
          isAdmin && (
            <Button variant="primary" icon={UserPlus} onClick={() => setInviting(true)}>
              Invite
            </Button>
          )
        }
      >
        <Loaded query={members}>
          {(all) => (
            <ul className="divide-y rounded-lg border">
              {all.map((member) => (
                <MemberRow key={member.id} member={member} members={all} />
              ))}
            </ul>
          )}
        </Loaded>
        {inviting && <InviteDialog onClose={() => setInviting(false)} />}
      </Section>
      {isAdmin && members.data && <LeftAppsSection members={members.data} />}
      {isAdmin && <InvitationsSection />}
    </>
  );
}

function MemberRow({ member, members }: MemberAmong): ReactNode {
  const actor = useActor();
  return (
    <li className="flex items-center gap-3 px-3.5 py-2.5">
      <div className="min-w-0 flex-1">
        <p className="flex items-center gap-2">
          <span className="truncate font-medium">{member.name}</span>
          {member.role === "admin" && <Badge tone="accent">Admin</Badge>}
          {member.id === actor.id && <Badge>You</Badge>}
        </p>
        <p className="truncate text-muted text-sm">{member.email}</p>
      </div>
      {actor.role === "admin" && member.id !== actor.id && <MemberActions member={member} members={members} />}
    </li>
  );
}

type PasswordLinkDialogProps = Outputs["accounts"]["resetPassword"] & { onClose: () => void };

function PasswordLinkDialog({ user, link, onClose }: PasswordLinkDialogProps): ReactNode {
  return (
    <ShownOnceDialog
      title="Send them this link"
      description={`It lets ${user.email} set a password and sign in. It works once, within 7 days.`}
      label="Password link"
      secret={link}
      onClose={onClose}
    />
  );
}

function MemberActions({ member, members }: MemberAmong): ReactNode {
  const { id, name, email, role } = member;
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [removing, setRemoving] = useState(false);
  const reset = useMutation(trpc.accounts.resetPassword.mutationOptions());
  const setRole = useMutation(
    trpc.team.setRole.mutationOptions({
      onSuccess: (changed) => toast(`${name} is now ${changed.role === "admin" ? "an admin" : "a member"}.`),
      onSettled: () => queryClient.invalidateQueries(),
    }),
  );
  const items: MenuItem[] = [
    role === "admin"
      ? { label: "Make a member", icon: ShieldOff, onSelect: () => setRole.mutate({ id, role: "member" }) }
      : { label: "Make an admin", icon: Shield, onSelect: () => setRole.mutate({ id, role: "admin" }) },
    { label: "New password link", icon: KeyRound, onSelect: () => reset.mutate({ email }) },
    "separator",
    { label: "Remove…", icon: UserMinus, danger: true, onSelect: () => setRemoving(true) },
  ];
  return (
    <>
      <Menu trigger={<IconButton icon={Ellipsis} label={`Manage ${name}`} />} items={items} />
      {reset.data && <PasswordLinkDialog {...reset.data} onClose={reset.reset} />}
      {removing && <RemoveMemberDialog member={member} members={members} onClose={() => setRemoving(false)} />}
    </>
  );
}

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
