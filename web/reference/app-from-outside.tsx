import { Link } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { cliCommand, curlCommands } from "../../shared/app/app-commands.ts";
import { localToday } from "../../shared/fields/date.ts";
import { useApp } from "../api/app.ts";
import { Section } from "../ui/section.tsx";
import { Tabs } from "../ui/tabs.tsx";
import { Snippet } from "./snippet.tsx";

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
          has every route.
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
