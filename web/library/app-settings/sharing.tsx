import { useQuery, useQueryClient } from "@tanstack/react-query";
import { ChevronDown, X } from "lucide-react";
import type { ReactNode } from "react";
import { useApp, useRunningApp } from "../../api/app.ts";
import { type Inputs, useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { GapNotices } from "../../share/gap-notices.tsx";
import { useAccessChange } from "../../share/use-access-change.tsx";
import { Button } from "../../ui/button.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Menu, type MenuItem } from "../../ui/menu.tsx";
import { Section } from "../../ui/section.tsx";
import { Switch } from "../../ui/switch.tsx";
import { PublicLink } from "./public-link.tsx";
import { SettingRow, SettingRows } from "./setting-row.tsx";

const RUN_ROLES = [
  { value: "everyone", label: "Everyone who can see it", who: "everyone" },
  { value: "admins", label: "Admins only", who: "only admins" },
  { value: "members", label: "Members, not admins", who: "only members" },
] as const;

export function Sharing(): ReactNode {
  const { can } = useApp();
  return (
    <>
      <Access />
      {can.own && <PublicLink />}
    </>
  );
}

function Access(): ReactNode {
  const app = useApp();
  const { warnings } = useRunningApp();
  const [trpc, client, queryClient] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const members = useQuery(trpc.accounts.members.queryOptions()).data ?? [];
  const { propose, dialog } = useAccessChange();
  const refresh = (): Promise<unknown> =>
    Promise.all([trpc.apps, trpc.publicLinks].map((path) => queryClient.invalidateQueries(path.pathFilter())));

  function change(changed: Omit<Inputs["apps"]["setAccess"], "id">, question: string, action: string): void {
    const planned = { id: app.id, ...changed };
    propose({ planned, question, action, make: () => client.apps.setAccess.mutate(planned).then(refresh) });
  }

  function handOver(heir: { id: string; name: string }): void {
    const planned = { id: app.id, owner_id: heir.id };
    const visitors = app.public_link ? " Visitors’ new runs go to them." : "";
    propose({
      planned,
      question: `Hand ${app.name} over to ${heir.name}?`,
      action: "Hand over",
      caution: `You stay on as an editor, and only they can hand it back.${visitors}`,
      make: () => client.team.handOver.mutate(planned).then(refresh),
    });
  }

  const locked = !app.can.own;
  const others = members.filter(({ id }) => id !== app.owner.id);
  const editors = others.filter(({ email }) => app.editors.includes(email));
  const addable = others.filter((member) => !editors.includes(member));

  return (
    <Section
      title="Sharing"
      description={
        locked ? `Only ${app.owner.name}, who owns it, can change this.` : "Each person’s runs stay their own."
      }
    >
      <GapNotices problems={warnings} about="others" />
      <SettingRows>
        <li className="px-4 py-3">
          <Switch
            label={<span className="font-medium">Share with the team</span>}
            hint="Everyone in this workspace can open and fork it. Otherwise only its owner and editors can."
            disabled={locked}
            checked={app.shared_with_team}
            onChange={(shared_with_team) =>
              shared_with_team
                ? change({ shared_with_team }, `Share ${app.name} with the team?`, "Share it")
                : change({ shared_with_team }, `Stop sharing ${app.name} with the team?`, "Stop sharing")
            }
          />
        </li>
        <li className="px-4 py-3">
          <Switch
            label={<span className="font-medium">Public link</span>}
            hint="Anyone with the link can use its form, without an account. Turned off and on again, it has the same address."
            disabled={locked}
            checked={app.public_link}
            onChange={(public_link) => {
              const way = public_link ? "on" : "off";
              change({ public_link }, `Turn the public link ${way}?`, `Turn it ${way}`);
            }}
          />
        </li>
        <SettingRow title="Who can run it" description="Its owner always can.">
          <Chooser
            name="Who can run it"
            label={RUN_ROLES.find(({ value }) => value === app.run_role)?.label ?? ""}
            disabled={locked}
            items={RUN_ROLES.map(({ value, label, who }) => ({
              label,
              checked: value === app.run_role,
              onSelect: () => change({ run_role: value }, `Let ${who} run ${app.name}?`, "Change it"),
            }))}
          />
        </SettingRow>
        <SettingRow title="Owner" description={`${app.owner.name}. Only the owner can share or archive it.`}>
          <Chooser
            label="Hand it over to…"
            disabled={locked}
            items={others.map((heir) => ({ label: `${heir.name} (${heir.email})`, onSelect: () => handOver(heir) }))}
          />
        </SettingRow>
        <SettingRow
          title="Editors"
          description="They can change the draft, save versions, and open the App’s own runs."
        >
          <Chooser
            label={addable.length > 0 ? "Add an editor…" : "Nobody else to add"}
            disabled={locked}
            items={addable.map(({ name, email }) => ({
              label: `${name} (${email})`,
              onSelect: () => change({ editors: [...app.editors, email] }, `Make ${name} an editor?`, "Add the editor"),
            }))}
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
              onClick={() =>
                change(
                  { editors: app.editors.filter((other) => other !== email) },
                  `Remove ${name} as an editor?`,
                  "Remove",
                )
              }
            />
          </li>
        ))}
      </SettingRows>
      {dialog}
    </Section>
  );
}

interface ChooserProps {
  /** For screen readers, where the label is only the choice that holds. */
  name?: string;
  label: string;
  disabled: boolean;
  items: MenuItem[];
}

/** A menu, since the platform's own list acts on an arrow key. */
function Chooser({ name, label, disabled, items }: ChooserProps): ReactNode {
  const trigger = (
    <Button
      aria-label={name && `${name}: ${label}`}
      disabled={disabled || items.length === 0}
      className="w-52 justify-between!"
    >
      {label} <ChevronDown size={14} className="text-muted" />
    </Button>
  );
  return <Menu trigger={trigger} items={items} />;
}
