import { useMutation } from "@tanstack/react-query";
import { Link, useBlocker } from "@tanstack/react-router";
import { ArrowLeft, Check, Download, FileText, FileUp, Pencil, SearchX, Trash2 } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { sameJson, stringifyJson } from "../../../shared/json.ts";
import {
  CLIENT_SECRET,
  type McpServer,
  type OwnTool,
  type Pair,
  TOKEN_SECRET,
} from "../../../shared/skills/own-skill.ts";
import { destinationsOf, type Edition, type SkillEntry, serverAddress } from "../../../shared/skills/skill-entry.ts";
import { messageOf, refusalOf } from "../../api/refusal.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { Pill, Pills } from "../../editor/panels/controls/pill.tsx";
import { uploadFile } from "../../form/upload.ts";
import { Chip } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { EmptyState } from "../../ui/empty-state.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input, Textarea } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { LineDiff } from "../../versions/text-diff.tsx";
import { SignIn, SkillBadges } from "./own-skills.tsx";
import { PairsEditor } from "./pairs-editor.tsx";
import { Part } from "./part.tsx";
import { ServerPart } from "./server-part.tsx";
import { editionFor, editOf, type FormPartProps, formOf, type SkillForm, type Start } from "./skill-form.ts";
import { ToolsPart } from "./tools-part.tsx";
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

function SkillEditor({ edition, start }: { edition: Edition | null; start: Start | undefined }): ReactNode {
  const { open, refresh } = useSkillPages();
  // Edits keep the revision that they started from, so that a save never overwrites someone else's unseen.
  const [edited, setEdited] = useState<{ form: SkillForm; revision?: string }>();
  const [error, setError] = useState<unknown>();
  const saved = formOf(edition, start);
  const { form, revision } = edited ?? { form: saved, revision: edition?.revision };
  const { id, description } = form.definition;
  const isChanged = !sameJson(form, saved);
  const leaving = useBlocker({ shouldBlockFn: () => isChanged, enableBeforeUnload: isChanged, withResolver: true });
  const save = useMutation(
    useTRPC().skills.save.mutationOptions({
      meta: { inline: true },
      onError: setError,
      async onSuccess(): Promise<void> {
        await refresh();
        await open({ skill: id }, { replace: true });
        setEdited(undefined);
      },
    }),
  );
  const issues = refusalOf(error)?.issues ?? [];
  const parts: FormPartProps = {
    form,
    savedSecrets: edition && !edition.secrets_lost ? edition.secret_names : [],
    change: (definition, secrets = form.secrets) =>
      setEdited({ form: { definition: { ...form.definition, ...definition }, secrets }, revision }),
    errorAt: (at) => issues.find(({ path }) => path.startsWith(at) && !/\w/.test(path.charAt(at.length)))?.message,
    report: setError,
  };

  function submit(): void {
    setError(undefined);
    save.mutate({ ...editOf(form), revision });
  }

  return (
    <div className="flex flex-col gap-7">
      <div className="flex flex-col gap-4">
        {!edition && (
          <Labelled
            label="Name"
            error={parts.errorAt("definition.id")}
            hint="Stages name the skill by it, so it cannot be changed later."
          >
            <Input
              value={id}
              placeholder="order-desk"
              spellCheck={false}
              onChange={(event) => parts.change({ id: event.target.value.toLowerCase().replace(/[\s_]/g, "-") })}
            />
          </Labelled>
        )}
        <Labelled
          label="Description"
          error={parts.errorAt("definition.description")}
          hint="What it does, and when to use it."
        >
          <Textarea
            rows={2}
            value={description}
            onChange={(event) => parts.change({ description: event.target.value })}
          />
        </Labelled>
      </div>
      <InstructionsPart {...parts} isNew={!edition} startsOpen={start === "instructions"} />
      <ServerPart {...parts} />
      <ToolsPart {...parts} />
      <SecretsPart {...parts} />
      <div className="sticky -bottom-px -mb-7 flex flex-col gap-3 border-t bg-surface py-3">
        {Boolean(error) && <Notice tone="danger">{issues[0]?.message ?? messageOf(error)}</Notice>}
        <div className="flex items-center gap-2">
          <Button variant="primary" disabled={!isChanged && edition !== null} busy={save.isPending} onClick={submit}>
            {isChanged || !edition ? "Save" : "Saved"}
          </Button>
          <Button onClick={() => open()}>{isChanged ? "Cancel" : "Close"}</Button>
        </div>
      </div>
      {leaving.status === "blocked" && (
        <Dialog
          title="Leave without saving?"
          description="Your changes to this skill would be lost."
          onClose={leaving.reset}
          actions={
            <>
              <Button onClick={leaving.reset}>Keep editing</Button>
              <Button variant="danger" onClick={leaving.proceed}>
                Leave
              </Button>
            </>
          }
        />
      )}
    </div>
  );
}

function InstructionsPart({
  form,
  change,
  isNew,
  startsOpen,
}: FormPartProps & { isNew: boolean; startsOpen: boolean }): ReactNode {
  const { id, description, instructions, references } = form.definition;
  const client = useTRPCClient();
  const picker = useRef<HTMLInputElement>(null);
  const [isOpen, setOpen] = useState(startsOpen || instructions !== "");
  const importing = useMutation({
    meta: { inline: true },
    mutationFn: async (picked: File[]) =>
      client.skills.readFiles.mutate({ upload_ids: await Promise.all(picked.map((file) => uploadFile(file))) }),
    onSuccess({ tools: _, ...read }): void {
      change({ ...read, id: isNew ? read.id : id });
      setOpen(true);
    },
  });
  // A JSON string is also a YAML string.
  const markdown = `---\nname: ${id}\ndescription: ${JSON.stringify(description)}\n---\n\n${instructions}\n`;
  return (
    <Part
      title="Instructions"
      hint="In Markdown. An agent sees the description, and opens these when it needs them."
      action={
        <>
          {!isOpen && (
            <Button size="sm" icon={Pencil} onClick={() => setOpen(true)}>
              Write
            </Button>
          )}
          <Button size="sm" icon={FileUp} busy={importing.isPending} onClick={() => picker.current?.click()}>
            Import SKILL.md
          </Button>
          {instructions && !isNew && (
            <Button size="sm" icon={Download} asChild>
              <a
                download="SKILL.md"
                href={`data:text/markdown,${encodeURIComponent(markdown.replace(/\p{Surrogate}/gu, ""))}`}
              >
                Download
              </a>
            </Button>
          )}
        </>
      }
    >
      <input
        ref={picker}
        type="file"
        hidden
        multiple
        onChange={({ target }) => {
          if (target.files?.length) importing.mutate([...target.files]);
          target.value = "";
        }}
      />
      <ErrorNotice error={importing.error} />
      {isOpen && (
        <Textarea
          aria-label="Instructions"
          rows={10}
          value={instructions}
          className="font-mono text-sm"
          onChange={(event) => change({ instructions: event.target.value })}
        />
      )}
      <Pills>
        {references.map(({ path }) => (
          <Pill
            key={path}
            icon={FileText}
            label={path}
            onRemove={() => change({ references: references.filter((other) => other.path !== path) })}
          />
        ))}
      </Pills>
    </Part>
  );
}

function SecretsPart({ form: { definition, secrets }, savedSecrets, change, errorAt }: FormPartProps): ReactNode {
  const { server, tools } = definition;
  const auth = server?.transport === "http" ? server.auth : "none";
  const belongsToServer = ({ name }: Pair): boolean =>
    name === { none: null, token: TOKEN_SECRET, oauth: CLIENT_SECRET }[auth];
  const listed = secrets.filter((secret) => !belongsToServer(secret));
  const isProgram = server?.transport === "stdio";
  if (!isProgram && listed.length === 0 && !tools.some(({ kind }) => kind === "http")) return null;
  const use = isProgram ? (
    "The program gets each as an environment variable."
  ) : (
    <>
      Write <Chip>{"{{secrets.api_key}}"}</Chip> in a request.
    </>
  );
  return (
    <Part title="Secrets" hint={<>{use} They are stored encrypted, and no model or script sees them.</>}>
      <PairsEditor
        noun="secret"
        pairs={listed}
        example={{ name: isProgram ? "API_KEY" : "api_key", value: "" }}
        error={listed.length > 0 ? errorAt("secrets") : undefined}
        onChange={(pairs) => change({}, [...secrets.filter(belongsToServer), ...pairs])}
        valueProps={({ name }) => ({
          type: "password",
          autoComplete: "new-password",
          placeholder: savedSecrets.includes(name) ? "Saved. Type to replace it" : "",
        })}
      />
    </Part>
  );
}
