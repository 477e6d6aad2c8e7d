import { useMutation } from "@tanstack/react-query";
import { useBlocker } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { sameJson } from "../../../shared/change/same-json.ts";
import type { Edition } from "../../../shared/skills/skill-entry.ts";
import { messageOf, refusalOf } from "../../api/refusal.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Input } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Textarea } from "../../ui/textarea.tsx";
import { InstructionsPart } from "./instructions-part.tsx";
import { SecretsPart } from "./secrets-part.tsx";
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
