import { useMutation, useQuery } from "@tanstack/react-query";
import { Crown, Globe, Lock, Users, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { useTRPC } from "../api/trpc.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { Select } from "../ui/select.tsx";
import { AppsUsing } from "./apps-using.tsx";
import { type TableDialogProps, useRefreshTables } from "./use-table.ts";

export function SharingBadge({ table }: { table: StoredTableReply }): ReactNode {
  const isTeams = table.visibility === "team";
  const isShared = isTeams || table.editors.length > 0;
  return (
    <>
      <Badge icon={isShared ? Users : Lock}>{isTeams ? "Team" : isShared ? "Shared" : "Private"}</Badge>
      {table.visitors !== "none" && (
        <Badge tone="warning" icon={Globe}>
          Visitors’ runs
        </Badge>
      )}
    </>
  );
}

const TEAM = [
  { value: "none", label: "Has no access" },
  { value: "read", label: "Can read the rows" },
  { value: "write", label: "Can read and change the rows" },
] as const;

const VISITORS = [
  { value: "none", label: "Have no access" },
  { value: "read", label: "Can read the rows" },
  { value: "write", label: "Can read and change the rows" },
] as const;

type Access = (typeof TEAM)[number]["value"];

function isLess(access: Access, than: Access): boolean {
  const rank = (wanted: Access): number => TEAM.findIndex(({ value }) => value === wanted);
  return rank(access) < rank(than);
}

export function ShareTableDialog({ table, onClose }: TableDialogProps): ReactNode {
  const { id, owner } = table;
  const [trpc, refresh] = [useTRPC(), useRefreshTables()];
  const members = useQuery(trpc.accounts.members.queryOptions()).data ?? [];
  const teamHas = table.visibility === "private" ? "none" : table.team_writes ? "write" : "read";
  const [team, setTeam] = useState<Access>(teamHas);
  const [visitors, setVisitors] = useState(table.visitors);
  const [editors, setEditors] = useState(table.editors);
  const [heirId, setHeirId] = useState<string>();
  const heir = editors.find((editor) => editor.id === heirId);
  const share = useMutation(trpc.storedTables.setAccess.mutationOptions({ meta: { inline: true } }));
  const handOver = useMutation(trpc.storedTables.handOver.mutationOptions({ meta: { inline: true } }));
  const others = members.filter(
    (member) => member.id !== owner.id && !editors.some((editor) => editor.id === member.id),
  );

  const losers = [
    ...(isLess(team, teamHas) ? ["the rest of the team"] : []),
    ...(team === "write"
      ? []
      : table.editors.filter(({ id }) => !editors.some((kept) => kept.id === id)).map(({ name }) => name)),
    ...(isLess(visitors, table.visitors) ? ["visitors"] : []),
  ];

  function save(): void {
    const done = { onSuccess: () => refresh().then(onClose) };
    const visibility = team === "none" ? "private" : "team";
    share.mutate(
      { id, visibility, team_writes: team === "write", visitors, editors: editors.map(({ email }) => email) },
      heir ? { onSuccess: () => handOver.mutate({ id, owner_id: heir.id }, done) } : done,
    );
  }

  return (
    <Dialog
      title={`Share ${table.name}`}
      description="A run has the rights of the person who started it."
      onClose={onClose}
      onSubmit={save}
      submit={{ label: "Save", busy: share.isPending || handOver.isPending }}
    >
      <Labelled
        label="The team"
        hint="For teammates to run an App that writes here, they must be able to change the rows."
      >
        <Select value={team} options={TEAM} onChange={setTeam} />
      </Labelled>
      <Labelled label="Editors" hint="They can change the rows, the columns and the name.">
        {editors.length > 0 && (
          <ul className="divide-y rounded-lg border">
            {editors.map((editor) => (
              <li key={editor.id} className="flex items-center gap-1 py-1 pr-1 pl-3">
                <span className="min-w-0 flex-1 truncate">
                  {editor.name} <span className="text-muted text-sm">{editor.email}</span>
                </span>
                <IconButton
                  icon={Crown}
                  size="sm"
                  label={`Make ${editor.name} the owner`}
                  onClick={() => setHeirId(editor.id)}
                />
                <IconButton
                  icon={X}
                  size="sm"
                  label={`Remove ${editor.name}`}
                  onClick={() => setEditors(editors.filter((other) => other !== editor))}
                />
              </li>
            ))}
          </ul>
        )}
        <Select<string>
          value={undefined}
          placeholder={others.length > 0 ? "Add an editor…" : "There is nobody else to add"}
          disabled={others.length === 0}
          options={others.map((member) => ({ value: member.id, label: `${member.name} (${member.email})` }))}
          onChange={(added) => setEditors([...editors, ...others.filter((member) => member.id === added)])}
        />
      </Labelled>
      {heir && (
        <Notice
          tone="warning"
          action={
            <Button size="sm" onClick={() => setHeirId(undefined)}>
              Stay the owner
            </Button>
          }
        >
          When you save, {heir.name} becomes the owner, and you an editor.
        </Notice>
      )}
      <Labelled
        label="Runs that visitors start by a public link"
        hint="A visitor never opens the table, but sees whatever the App shows of it."
      >
        <Select value={visitors} options={VISITORS} onChange={setVisitors} />
      </Labelled>
      {losers.length > 0 && (
        <AppsUsing table={table}>
          {(apps) =>
            apps && (
              <Notice tone="warning" title="Runs may stop working">
                This table is used by {apps}. Runs that need what you take away will fail for{" "}
                {new Intl.ListFormat("en-GB").format(losers)}. An App’s own schedules and triggers need all its editors
                to have access.
              </Notice>
            )
          }
        </AppsUsing>
      )}
      <ErrorNotice error={share.error ?? handOver.error} />
    </Dialog>
  );
}
