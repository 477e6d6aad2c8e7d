import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Ellipsis, KeyRound, Shield, ShieldOff, UserMinus, UserPlus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { useActor } from "../../api/session.ts";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Menu, type MenuItem } from "../../ui/menu.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { ShownOnceDialog } from "../shown-once-dialog.tsx";
import { InvitationsSection, InviteDialog } from "./invitations.tsx";

export function MemberSettings(): ReactNode {
  const isAdmin = useActor().role === "admin";
  const members = useQuery(useTRPC().accounts.members.queryOptions());
  const [inviting, setInviting] = useState(false);
  return (
    <>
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

type Member = Outputs["accounts"]["members"][number];

interface MemberAmong {
  member: Member;
  members: Member[];
}

function RemoveMemberDialog({ member, members, onClose }: MemberAmong & { onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [heirId, setHeirId] = useState(useActor().id);
  const holdings = useQuery(trpc.team.holdings.queryOptions({ id: member.id }, { gcTime: 0 }));
  const remove = useMutation(
    trpc.team.remove.mutationOptions({
      meta: { inline: true },
      onSuccess(): void {
        toast(`${member.name} is removed.`);
        onClose();
        void queryClient.invalidateQueries();
      },
    }),
  );
  const heirs = members
    .filter(({ id }) => id !== member.id)
    .map(({ id, name, email }) => ({ value: id, label: `${name} (${email})` }));
  return (
    <Dialog
      title={`Remove ${member.name}?`}
      description="This cannot be undone. Joining again makes a new account."
      onClose={onClose}
      onSubmit={() => remove.mutate({ id: member.id, heir_id: heirId })}
      submit={{ label: "Remove member", variant: "danger", disabled: !holdings.data, busy: remove.isPending }}
    >
      <Loaded query={holdings}>
        {({ shared_apps, private_apps, unfinished_runs }) => (
          <>
            <ul className="list-disc space-y-1 pl-4">
              <li>They are signed out everywhere, and their API tokens and invitations stop working.</li>
              {unfinished_runs > 0 && (
                <li>Their {formatCount(unfinished_runs, "unfinished run")} will be cancelled.</li>
              )}
              {private_apps > 0 && (
                <li>Their {formatCount(private_apps, "private App")} will be archived, and deleted after 30 days.</li>
              )}
            </ul>
            {shared_apps > 0 && (
              <Labelled
                label={`New owner of their ${formatCount(shared_apps, "shared App")}`}
                hint="Whoever has access now keeps it. Their runs stay private."
              >
                <Select value={heirId} options={heirs} onChange={setHeirId} />
              </Labelled>
            )}
          </>
        )}
      </Loaded>
      <ErrorNotice error={remove.error} />
    </Dialog>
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
