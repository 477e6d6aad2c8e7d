import { useQuery } from "@tanstack/react-query";
import { type ReactNode, use } from "react";
import type { MailConfig } from "../../../shared/triggers/mail.ts";
import { useRunningApp } from "../../api/app.ts";
import { messageOf } from "../../api/refusal.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Labelled } from "../../ui/labelled.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import { Switch } from "../../ui/switch.tsx";
import { Connecting, isConnected, useProviders } from "./connecting.tsx";
import { errorAt, type SettingsProps, TriggerOwner } from "./controls.tsx";

export function MailSettings({ config, onChange, issues }: SettingsProps<MailConfig>): ReactNode {
  const providers = useProviders().filter(({ mailbox }) => mailbox);
  const provider = providers.find(({ id }) => id === config.connect);
  const permission = provider?.mailbox?.permission;
  const enabled = provider !== undefined && isConnected(provider, permission);
  const { id } = useRunningApp();
  const app_id = use(TriggerOwner) === "app" ? id : undefined;
  const folders = useQuery(
    useTRPC().connects.folders.queryOptions({ id: config.connect, app_id }, { enabled, staleTime: 60_000 }),
  );
  return (
    <>
      <Labelled label="Mailbox" error={errorAt(issues, "connect")}>
        <Select
          value={config.connect}
          options={providers.map(({ id, name, connect }) => ({ value: id, label: joinFacts(name, connect?.account) }))}
          onChange={(connect) => onChange({ connect, folder: "INBOX" })}
        />
      </Labelled>
      {provider && <Connecting provider={provider} permission={permission} />}
      <Labelled label="Folder" error={errorAt(issues, "folder") ?? (folders.error && messageOf(folders.error))}>
        <Select
          value={config.folder}
          placeholder={config.folder}
          disabled={!folders.data}
          options={(folders.data ?? []).map(({ id, name }) => ({ value: id, label: name }))}
          onChange={(folder) => onChange({ folder })}
        />
      </Labelled>
      <Switch
        label="Include notifications and bulk mail"
        hint="Automatic replies, bounces and mail sent from here never start a run."
        checked={config.include_automated === true}
        onChange={(isOn) => onChange({ include_automated: isOn || undefined })}
      />
    </>
  );
}
