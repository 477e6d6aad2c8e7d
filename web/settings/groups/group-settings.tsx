import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type Directory, type Group, isGroupId } from "../../../shared/team/directory.ts";
import { fieldError } from "../../api/refusal.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { useDirectory } from "../../api/use-directory.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { PeoplePicker } from "../../ui/people-picker.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";

export function GroupSettings(): ReactNode {
  const isAdmin = useActor().role === "admin";
  const query = useDirectory();
  const [editing, setEditing] = useState<{ group?: Group }>();
  const [deleting, setDeleting] = useState<Group>();
  return (
    <Section
      title="Groups"
      description={`A review can go to a group, and whoever is in it then can answer.${isAdmin ? "" : " Admins keep the groups."}`}
      action={
        isAdmin && (
          <Button variant="primary" icon={Plus} onClick={() => setEditing({})}>
            New group
          </Button>
        )
      }
    >
      <Loaded query={query}>
        {({ groups }) =>
          groups.length === 0 ? (
            <p className="rounded-lg border px-3.5 py-3 text-muted">There are no groups yet.</p>
          ) : (
            <ul className="divide-y rounded-lg border">
              {groups.map((group) => (
                <li key={group.id} className="flex items-center gap-1 px-3.5 py-2.5">
                  <div className="min-w-0 flex-1">
                    <p className="truncate font-medium">{group.name}</p>
                    <p className="wrap-anywhere text-muted text-sm">
                      {group.members.map(({ name }) => name).join(", ") || "Nobody is in it"}
                    </p>
                  </div>
                  {isAdmin && (
                    <>
                      <IconButton icon={Pencil} label={`Edit ${group.name}`} onClick={() => setEditing({ group })} />
                      <IconButton icon={Trash2} label={`Delete ${group.name}`} onClick={() => setDeleting(group)} />
                    </>
                  )}
                </li>
              ))}
            </ul>
          )
        }
      </Loaded>
      {editing && <GroupDialog group={editing.group} directory={query.data} onClose={() => setEditing(undefined)} />}
      {deleting && <DeleteDialog group={deleting} onClose={() => setDeleting(undefined)} />}
    </Section>
  );
}

interface GroupDialogProps {
  /** Undefined for a new one. */
  group: Group | undefined;
  directory: Directory | undefined;
  onClose: () => void;
}

function GroupDialog({ group, directory, onClose }: GroupDialogProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [name, setName] = useState(group?.name ?? "");
  // Left unsent while untouched, so that a rename does not undo another admin's change.
  const [members, setMembers] = useState<string[]>();
  const options = {
    meta: { inline: true },
    async onSuccess(): Promise<void> {
      await queryClient.invalidateQueries(trpc.groups.pathFilter());
      onClose();
    },
  } as const;
  const create = useMutation(trpc.groups.create.mutationOptions(options));
  const update = useMutation(trpc.groups.update.mutationOptions(options));
  const { error, isPending } = group ? update : create;
  const nameError = fieldError(error, "name");
  return (
    <Dialog
      title={group ? `Edit ${group.name}` : "New group"}
      onClose={onClose}
      onSubmit={() => (group ? update.mutate({ id: group.id, name, members }) : create.mutate({ name, members }))}
      submit={{ label: group ? "Save" : "Create group", busy: isPending }}
    >
      <Labelled label="Name" error={nameError}>
        <Input value={name} placeholder="Finance" onChange={(event) => setName(event.target.value)} />
      </Labelled>
      <Labelled label="Members" hint={group && "A change also holds for the reviews that are waiting now."}>
        <PeoplePicker
          label="Members"
          addLabel="Add a member"
          directory={directory}
          value={members ?? group?.members.map(({ email }) => email) ?? []}
          onChange={setMembers}
          offers={(each) => !isGroupId(each)}
        />
      </Labelled>
      <ErrorNotice error={nameError ? null : error} />
    </Dialog>
  );
}

function DeleteDialog({ group: { id, name }, onClose }: { group: Group; onClose: () => void }): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const uses = useQuery(trpc.groups.uses.queryOptions({ id }, { gcTime: 0 }));
  const remove = useMutation(
    trpc.groups.remove.mutationOptions({
      meta: { inline: true },
      onSuccess(): void {
        toast(`${name} is deleted.`);
        onClose();
        void queryClient.invalidateQueries(trpc.groups.directory.pathFilter());
      },
    }),
  );
  return (
    <Dialog
      title={`Delete ${name}?`}
      description="This cannot be undone."
      onClose={onClose}
      onSubmit={() => remove.mutate({ id })}
      submit={{ label: "Delete group", variant: "danger", disabled: !uses.data, busy: remove.isPending }}
    >
      <Loaded query={uses}>
        {({ apps, hidden_apps, waiting_reviews }) => (
          <>
            {apps.length + hidden_apps === 0 ? (
              <p>No App names it.</p>
            ) : (
              <div>
                <p>{formatCount(apps.length + hidden_apps, "App names", "Apps name")} it:</p>
                <ul className="wrap-anywhere mt-1 list-disc space-y-1 pl-4">
                  {apps.map((app) => (
                    <li key={app.id}>{app.name}</li>
                  ))}
                  {hidden_apps > 0 && <li>{formatCount(hidden_apps, "private App")} that you cannot see</li>}
                </ul>
              </div>
            )}
            {apps.length + hidden_apps + waiting_reviews > 0 && (
              <p>
                {waiting_reviews > 0 && `${formatCount(waiting_reviews, "review is", "reviews are")} waiting now. `}A
                review with no other reviewer will go to its App’s editors, or else to the admins.
              </p>
            )}
          </>
        )}
      </Loaded>
      <ErrorNotice error={remove.error} />
    </Dialog>
  );
}
