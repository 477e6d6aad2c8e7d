import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { Archive, Download, GitFork, LayoutTemplate } from "lucide-react";
import { type ReactNode, useState } from "react";
import { cliCommand, curlCommands } from "../../../shared/app/app-commands.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { useApp } from "../../api/app.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { AlertSettingsSection } from "../../automations/alert-settings.tsx";
import { AppConnects } from "../../connects/app-connects.tsx";
import { Snippet } from "../../reference/snippet.tsx";
import { Button } from "../../ui/button.tsx";
import { Section } from "../../ui/section.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { OutgoingWebhooks } from "../../webhooks/webhook-settings.tsx";
import { useAppActions } from "../use-app-actions.ts";
import { SettingRow, SettingRows } from "./setting-row.tsx";
import { Sharing } from "./sharing.tsx";

export function AppSettingsPage(): ReactNode {
  const { can } = useApp();
  return (
    <div className="min-h-0 flex-1 overflow-y-auto">
      <div className="mx-auto flex max-w-190 flex-col gap-9 px-4 py-7">
        <Sharing />
        {can.edit && <AppConnects />}
        {can.edit && <AlertSettingsSection />}
        <AppFromOutside />
        {(can.run || can.edit) && <OutgoingWebhooks />}
        <WholeApp />
      </div>
    </div>
  );
}

function PublishRow(): ReactNode {
  const { id, published } = useApp();
  const trpc = useTRPC();
  const { templates } = useTRPCClient();
  const queryClient = useQueryClient();
  const toggle = useMutation({
    mutationFn: () => (published ? templates.unpublish : templates.publish).mutate({ id }),
    onSuccess: () => queryClient.invalidateQueries(trpc.apps.pathFilter()),
  });
  return (
    <SettingRow
      title="Template"
      description={
        published
          ? "The version that runs is in the team’s gallery. If you take it out, it stays shared."
          : "Put it in the team’s gallery, where everyone can see and fork it."
      }
    >
      <Button icon={LayoutTemplate} busy={toggle.isPending} onClick={() => toggle.mutate()}>
        {published ? "Unpublish" : "Publish"}
      </Button>
    </SettingRow>
  );
}

function WholeApp(): ReactNode {
  const app = useApp();
  const actions = useAppActions(app);
  return (
    <Section title="This App">
      <SettingRows>
        {app.can.own && <PublishRow />}
        <SettingRow title="Export" description={`Version ${app.version} as a JSON file, with no runs and no secrets.`}>
          <Button icon={Download} disabled={actions.busy} onClick={actions.exportFile}>
            Export
          </Button>
        </SettingRow>
        <SettingRow title="Fork" description="A private copy of your own, to change as you like.">
          <Button icon={GitFork} disabled={actions.busy} onClick={actions.fork}>
            Fork
          </Button>
        </SettingRow>
        {app.can.own && (
          <SettingRow
            title="Archive"
            description="Nobody can edit it or start a run. Runs under way go on, and past runs still open. After 30 days it is deleted with its runs, unless you restore it."
          >
            <Button variant="danger" icon={Archive} disabled={actions.busy} onClick={actions.archive}>
              Archive
            </Button>
          </SettingRow>
        )}
      </SettingRows>
      {actions.dialog}
    </Section>
  );
}

const WAYS = [
  { value: "curl", label: "curl" },
  { value: "cli", label: "Command line" },
  { value: "mcp", label: "MCP" },
] as const;

export function AppFromOutside(): ReactNode {
  const app = useApp();
  const [way, setWay] = useState<(typeof WAYS)[number]["value"]>("curl");
  if (!app.can.run) return null;
  const target = { origin: location.origin, app, today: localToday() };
  const { name, text, note } = {
    curl: {
      name: "the command",
      text: curlCommands(target),
      note: "Set STAGECRAFT_TOKEN first. The answer lists the artifacts, each at /api/artifacts/ID/download.",
    },
    cli: {
      name: "the command",
      text: cliCommand(target),
      note: "Set STAGECRAFT_TOKEN first. It shows progress, and writes the artifacts to the folder.",
    },
    mcp: {
      name: "the settings",
      text: mcpConfig(target.origin),
      note: "Put this in your assistant’s MCP settings. With a token for this App alone, it sees no other.",
    },
  }[way];
  return (
    <Section
      title="Run it from outside"
      description={
        <>
          You need an{" "}
          <Link to="/settings/$section" params={{ section: "tokens" }} className="link">
            API token
          </Link>{" "}
          that may run it. The{" "}
          <Link to="/reference" className="link">
            API reference
          </Link>{" "}
          has every route. To have another service start it, add a{" "}
          <Link to="/apps/$appId/triggers" params={{ appId: app.id }} className="link">
            webhook trigger
          </Link>
          .
        </>
      }
    >
      <Tabs label="Ways to run it" tabs={WAYS} value={way} onChange={setWay} className="rounded-xl border">
        <div className="flex flex-col gap-2 p-3">
          <Snippet name={name} text={text} />
          <p className="text-muted text-sm">{note}</p>
        </div>
      </Tabs>
    </Section>
  );
}

/** The entry that most MCP clients take in their settings. */
function mcpConfig(origin: string): string {
  const stagecraft = { type: "http", url: `${origin}/mcp`, headers: { Authorization: "Bearer TOKEN" } };
  return JSON.stringify({ mcpServers: { stagecraft } }, null, 2);
}
