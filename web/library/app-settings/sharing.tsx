import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApp } from "../../api/app.ts";
import { type Inputs, type Outputs, useTRPC } from "../../api/trpc.ts";
import { Dialog } from "../../ui/dialog.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Section } from "../../ui/section.tsx";
import { Select } from "../../ui/select.tsx";
import { PublicLink } from "./public-link.tsx";
import { SettingRow, SettingRows } from "./setting-row.tsx";

const VISIBILITIES = [
  { value: "private", label: "Private" },
  { value: "team", label: "The whole team" },
  { value: "public", label: "Public link" },
] as const;

const WHO_SEES = {
  private: "Only its owner and editors.",
  team: "Everyone in this workspace can open and fork it.",
  public: "Anyone with the link can use its form. Only its owner and editors can open the App itself.",
  published: "Anyone with the link can use its form. As a published template, it is also open to the team.",
};

const RUN_ROLES = [
  { value: "everyone", label: "Everyone who can see it" },
  { value: "admins", label: "Admins only" },
  { value: "members", label: "Members, not admins" },
] as const;

export function Sharing(): ReactNode {
  const { visibility, can } = useApp();
  return (
    <>
      <Access />
      {visibility === "public" && can.own && <PublicLink />}
    </>
  );
}

function Access(): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const members = useQuery(trpc.accounts.members.queryOptions()).data ?? [];
  const save = useMutation(
    trpc.apps.setAccess.mutationOptions({
      scope: { id: `access ${app.id}` },
      onSuccess: () => queryClient.invalidateQueries(trpc.apps.pathFilter()),
    }),
  );

  const access = { ...app, ...(save.isPending && save.variables) };
  const change = (changed: Omit<Inputs["apps"]["setAccess"], "id">): void => save.mutate({ id: app.id, ...changed });
  const locked = !app.can.own;
  const editors = members.filter(({ email }) => access.editors.includes(email));
  const others = members.filter((member) => member.id !== app.owner.id && !editors.includes(member));

  return (
    <Section
      title="Sharing"
      description={
        locked ? `Only ${app.owner.name}, who owns it, can change this.` : "Each person’s runs stay their own."
      }
    >
      <SettingRows>
        <SettingRow
          title="Who can see it"
          description={WHO_SEES[access.visibility === "public" && app.published ? "published" : access.visibility]}
        >
          <Select
            aria-label="Who can see it"
            className="w-52"
            disabled={locked}
            value={access.visibility}
            options={VISIBILITIES}
            onChange={(visibility) => change({ visibility })}
          />
        </SettingRow>
        <SettingRow title="Who can run it" description="Its owner always can.">
          <Select
            aria-label="Who can run it"
            className="w-52"
            disabled={locked}
            value={access.run_role}
            options={RUN_ROLES}
            onChange={(run_role) => change({ run_role })}
          />
        </SettingRow>
        <HandOver members={members} />
        <SettingRow title="Editors" description="They can change the draft and save versions.">
          <Select
            aria-label="Add an editor"
            className="w-52"
            placeholder={others.length > 0 ? "Add an editor…" : "Nobody else to add"}
            disabled={locked || others.length === 0}
            value={undefined}
            options={others.map(({ name, email }) => ({ value: email, label: `${name} (${email})` }))}
            onChange={(email) => change({ editors: [...access.editors, email] })}
          />
        </SettingRow>
        {editors.map(({ id, name, email }) => (
          <li key={id} className="flex min-h-10 items-center gap-2 px-4">
            <span className="font-medium">{name}</span>
            <span className="min-w-0 flex-1 truncate text-muted">{email}</span>
            <IconButton
              icon={X}
              label={`Remove ${name} as an editor`}
              disabled={locked}
              onClick={() => change({ editors: access.editors.filter((other) => other !== email) })}
            />
          </li>
        ))}
      </SettingRows>
    </Section>
  );
}

function HandOver({ members }: { members: Outputs["accounts"]["members"] }): ReactNode {
  const app = useApp();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [heirId, setHeirId] = useState<string>();
  const close = (): void => setHeirId(undefined);
  const handOver = useMutation(
    trpc.team.handOver.mutationOptions({
      onSuccess: () => queryClient.invalidateQueries(trpc.apps.pathFilter()).then(close),
    }),
  );
  const others = members.filter(({ id }) => id !== app.owner.id);
  const heir = others.find(({ id }) => id === heirId);
  const visitors = app.visibility === "public" ? " Visitors’ new runs go to them." : "";
  return (
    <SettingRow title="Owner" description={`${app.owner.name}. Only the owner can share or archive it.`}>
      <Select
        aria-label="Hand it over"
        className="w-52"
        placeholder="Hand it over to…"
        disabled={!app.can.own || others.length === 0}
        value={undefined}
        options={others.map(({ id, name, email }) => ({ value: id, label: `${name} (${email})` }))}
        onChange={setHeirId}
      />
      {heir && (
        <Dialog
          title={`Hand ${app.name} over to ${heir.name}?`}
          description={`You stay on as an editor, and only they can hand it back.${visitors}`}
          onClose={close}
          onSubmit={() => handOver.mutate({ id: app.id, owner_id: heir.id })}
          submit={{ label: "Hand over", busy: handOver.isPending }}
        />
      )}
    </SettingRow>
  );
}
