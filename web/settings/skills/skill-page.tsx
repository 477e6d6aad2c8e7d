import { useMutation } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { ArrowLeft, Check, SearchX, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { stringifyJson } from "../../../shared/json.ts";
import type { McpServer, OwnTool } from "../../../shared/skills/own-skill.ts";
import { destinationsOf, type Edition, type SkillEntry, serverAddress } from "../../../shared/skills/skill-entry.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { Notice } from "../../ui/notice.tsx";
import { LineDiff } from "../../versions/text-diff.tsx";
import { SignIn, SkillBadges } from "./own-skills.tsx";
import { SkillEditor } from "./skill-editor.tsx";
import { editionFor, type Start } from "./skill-form.ts";
import { useSkillPages } from "./use-skill-pages.ts";

/** One skill, or with `start` a new one. */
export function SkillPage({ entry, start }: { entry?: SkillEntry; start?: Start }): ReactNode {
  const actor = useActor();
  const edition = entry ? editionFor(entry, actor.id) : null;
  return (
    <div className="flex flex-col gap-6">
      <div className="flex flex-col gap-2">
        <Link
          to="/settings/$section"
          params={{ section: "skills" }}
          className="flex items-center gap-1 self-start text-muted text-sm hover:text-ink"
        >
          <ArrowLeft size={13} /> All skills
        </Link>
        {(entry || start) && (
          <div className="flex flex-wrap items-center gap-2">
            <h2 className="wrap-anywhere font-semibold text-lg">{entry?.id ?? "New skill"}</h2>
            {entry && <SkillBadges entry={entry} />}
            <span className="flex-1" />
            {entry && <SignIn entry={entry} />}
            {entry && (actor.role === "admin" || !entry.team) && <RemoveSkill entry={entry} />}
          </div>
        )}
      </div>
      {entry?.personal && <PendingEdition entry={entry} personal={entry.personal} />}
      {start || entry?.edits ? (
        <SkillEditor edition={edition} start={start} />
      ) : edition ? (
        <>
          <Notice>Only an admin or its author, {entry?.author.name}, can change this skill.</Notice>
          <pre className="wrap-anywhere whitespace-pre-wrap rounded-lg border p-3.5 font-mono text-sm">
            {skillAsText(edition)}
          </pre>
        </>
      ) : (
        !entry && (
          <EmptyState icon={SearchX} title="There is no such skill">
            It may have been removed, or be someone’s own.
          </EmptyState>
        )
      )}
    </div>
  );
}

/** A member's edition: for an admin to read and approve, and for its author to know where it stands. */
function PendingEdition({ entry, personal }: { entry: SkillEntry; personal: Edition }): ReactNode {
  const { id, team, author } = entry;
  const approve = useMutation(useTRPC().skills.approve.mutationOptions({ onSettled: useSkillPages().refresh }));
  const discard = team && <RemoveSkill entry={entry} onlyChanges />;
  if (useActor().role !== "admin") {
    return (
      <Notice tone="warning" title="Only your own runs use this edition" action={discard}>
        An admin can approve it on this page. Until then, others{" "}
        {team ? "keep the edition that was last approved" : "do not have this skill"}.
      </Notice>
    );
  }
  const known = team ? destinationsOf(team.definition) : [];
  const added = destinationsOf(personal.definition).filter((address) => !known.includes(address));
  return (
    <section aria-label="Awaiting approval" className="overflow-hidden rounded-lg border">
      <div className="flex flex-wrap items-center gap-2 border-b px-3.5 py-3">
        <div className="min-w-48 flex-1">
          <h3 className="font-semibold">
            {team ? `${author.name} changed this skill` : `${author.name} made this skill`}
          </h3>
          <p className="text-muted text-sm">
            Once you approve, it acts in everyone’s runs, with the secrets that they entered.
          </p>
        </div>
        {discard}
        <Button
          size="sm"
          variant="primary"
          icon={Check}
          busy={approve.isPending}
          onClick={() => approve.mutate({ id, revision: personal.revision })}
        >
          Approve for the team
        </Button>
      </div>
      {added.length > 0 && (
        <Notice tone="warning" className="m-3">
          It sends data to {added.join(", ")}
          {team && ", which it did not before"}.
        </Notice>
      )}
      <LineDiff before={team ? skillAsText(team) : ""} after={skillAsText(personal)} />
    </section>
  );
}

/** This asks first because it cannot be undone: the browser never has the secrets to put back. */
function RemoveSkill({ entry: { id }, onlyChanges = false }: { entry: SkillEntry; onlyChanges?: boolean }): ReactNode {
  const { open, refresh } = useSkillPages();
  const [asking, setAsking] = useState(false);
  const remove = useMutation(useTRPC().skills.remove.mutationOptions({ onSuccess: () => open().then(refresh) }));
  const close = (): void => setAsking(false);
  const verb = onlyChanges ? "Discard the changes" : "Remove";
  return (
    <>
      <Button size="sm" icon={Trash2} onClick={() => setAsking(true)}>
        {verb}
      </Button>
      {asking && (
        <Dialog
          title={onlyChanges ? `Discard the changes to ${id}?` : `Remove ${id}?`}
          description={
            onlyChanges
              ? "Their author goes back to the edition that the team uses."
              : "Its tools and secrets are deleted. Stages that name it will fail until they stop naming it."
          }
          onClose={close}
          onSubmit={() => remove.mutate({ id, only_personal: onlyChanges })}
          submit={{ label: verb, variant: "danger", busy: remove.isPending }}
        />
      )}
    </>
  );
}

/** Everything that an edition can do or tell a model, to be read or compared line by line. */
function skillAsText({ definition, secret_names }: Edition): string {
  const { description, instructions, references, server, tools } = definition;
  return [
    description,
    server && serverAsText(server),
    secret_names.length > 0 && `Secrets: ${secret_names.join(", ")}`,
    instructions && `Instructions\n${indented(instructions)}`,
    ...references.map(({ path, text }) => `File ${path}\n${indented(text)}`),
    ...tools.map(toolAsText),
  ]
    .filter(Boolean)
    .join("\n\n");
}

function serverAsText(server: McpServer): string {
  if (server.transport === "stdio") return `MCP server, as a program: ${serverAddress(server)}`;
  const auth = {
    none: "none",
    token: `one token for everyone, in ${server.token_header ?? "Authorization"}`,
    oauth: `each person’s own${server.client_id ? `, through the client ${server.client_id}` : ""}`,
  };
  return `MCP server: ${server.url}\n  Sign-in: ${auth[server.auth]}`;
}

function toolAsText(tool: OwnTool): string {
  const head = `Tool ${tool.name} (${tool.effect}${tool.offered ? "" : ", not offered to stages"})`;
  const lines = [tool.description, `Arguments: ${stringifyJson(tool.parameters)}`, ...actionOf(tool)];
  return `${head}\n${indented(lines.filter(Boolean).join("\n"))}`;
}

function actionOf(tool: OwnTool): string[] {
  switch (tool.kind) {
    case "mcp":
      return [`Calls ${tool.remote_name} on the server`];
    case "script":
      return [`Runs, in ${tool.language}:`, indented(tool.code)];
    case "http":
      return [
        `${tool.method} ${tool.url}`,
        ...tool.headers.map(({ name, value }) => `Header ${name}: ${value}`),
        ...tool.fields.map(
          ({ name, value }) => `Field ${name} (${tool.method === "GET" ? "query" : tool.encoding}): ${value}`,
        ),
      ];
  }
}

function indented(text: string): string {
  return text.trimEnd().replace(/^/gm, "  ");
}
