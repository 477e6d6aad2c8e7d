import { useMutation } from "@tanstack/react-query";
import { useBlocker } from "@tanstack/react-router";
import { Download, FileText, FileUp, Pencil } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { sameJson } from "../../../shared/json.ts";
import { CLIENT_SECRET, type Pair, TOKEN_SECRET } from "../../../shared/skills/own-skill.ts";
import type { Edition } from "../../../shared/skills/skill-entry.ts";
import { messageOf, refusalOf } from "../../api/refusal.ts";
import { useTRPC, useTRPCClient } from "../../api/trpc.ts";
import { Pill, Pills } from "../../editor/panels/controls/pill.tsx";
import { uploadFile } from "../../form/upload.ts";
import { Chip } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input, Textarea } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { PairsEditor } from "./pairs-editor.tsx";
import { Part } from "./part.tsx";
import { ServerPart } from "./server-part.tsx";
import { editOf, type FormPartProps, formOf, type SkillForm, type Start } from "./skill-form.ts";
import { ToolsPart } from "./tools-part.tsx";
import { useSkillPages } from "./use-skill-pages.ts";

export function SkillEditor({ edition, start }: { edition: Edition | null; start: Start | undefined }): ReactNode {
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
