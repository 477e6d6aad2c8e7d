import { useMutation, useQueryClient } from "@tanstack/react-query";
import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { DataType } from "../../shared/app/data-type.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { CHECK_KINDS, CHECK_WORDS, type Check, type CheckKind, exampleName } from "../../shared/app/example.ts";
import type { FormInput } from "../../shared/app/field.ts";
import { defaultInput, resolveInput } from "../../shared/app/form-input.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { newUid } from "../../shared/app/ids.ts";
import { outputsOf, sourceType } from "../../shared/app/port-types.ts";
import { stageName } from "../../shared/app/stage.ts";
import { namesInCheck, type ScopeName } from "../../shared/app/stage-scope.ts";
import { checkFindings } from "../../shared/app/validation/examples.ts";
import { addExamples, updateExample } from "../../shared/change/gestures/examples.ts";
import { localToday } from "../../shared/fields/date.ts";
import { stringifyJson } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { useTRPC, useTRPCClient } from "../api/trpc.ts";
import { useDraft, useDraftSession } from "../editor/draft/draft-context.ts";
import { ConditionEditor } from "../editor/panels/conditions/condition-editor.tsx";
import { ruleSubjects } from "../editor/panels/conditions/subjects.ts";
import { AppForm } from "../form/form.tsx";
import { useIsUploading } from "../form/upload.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Input, Textarea } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Select, type SelectOption } from "../ui/select.tsx";
import type { ListedExample } from "./use-sides.ts";

interface ExampleDialogProps {
  /** Absent for a new one. */
  example?: ListedExample;
  /** The example's, with its files as uploads. */
  answers?: FormInput;
  onClose: () => void;
}

/** An example of the draft is edited whole. One that was kept from a run has only its name and checks to change. */
export function ExampleDialog({ example, answers, onClose }: ExampleDialogProps): ReactNode {
  const { appId, actions } = useDraftSession();
  const definition = useDraft((draft) => draft.content);
  const fields = example?.saved ? [] : definition.input_schema;
  const [trpc, client, queryClient] = [useTRPC(), useTRPCClient(), useQueryClient()];
  const [name, setName] = useState(example ? exampleName(example) : `Example ${definition.examples.length + 1}`);
  const [untouched] = useState({ ...defaultInput(fields, localToday()), ...answers });
  const [form, setForm] = useState(untouched);
  const [checks, setChecks] = useState(example?.checks ?? []);
  const [hasTried, setTried] = useState(false);
  const uploading = useIsUploading();

  const save = useMutation({
    meta: { inline: true },
    async mutationFn() {
      await actions.flush();
      if (example?.saved) {
        await client.examples.update.mutate({ id: example.uid, name, checks });
        await Promise.all([trpc.examples, trpc.checks].map((path) => queryClient.invalidateQueries(path.pathFilter())));
      } else {
        // The form fills in defaults and reads files anew, which must not count as an edit.
        const input =
          example && form === untouched
            ? example.input
            : await client.examples.fromForm.mutate({ app_id: appId, input: form });
        const edited = { name: name.trim(), input, checks };
        actions.edit(example ? updateExample(example.uid, edited) : addExamples([{ uid: newUid(), ...edited }]));
      }
      onClose();
    },
  });

  const resolved = resolveInput(fields, form, { today: localToday() });
  const faults = checks.map((check) => [...checkFindings(definition, check)][0]?.message);
  function submit(): void {
    setTried(true);
    if (name.trim() && resolved.ok && !faults.some(Boolean) && !save.isPending) save.mutate();
  }

  return (
    <Dialog
      wide
      title={example ? "Edit the example" : "Add an example"}
      description={!example?.saved && "It is part of the draft. Once saved, whoever can open or fork the App sees it."}
      onClose={onClose}
      onSubmit={submit}
      actions={
        hasTried &&
        (!resolved.ok || faults.some(Boolean)) && (
          <span className="mr-auto text-danger text-sm">Mend what is marked above.</span>
        )
      }
      submit={{ label: "Done", busy: save.isPending, disabled: uploading }}
    >
      <Labelled label="Name of the example" error={hasTried && !name.trim() && "Give it a name."}>
        <Input value={name} maxLength={LIMITS.exampleName} onChange={(event) => setName(event.target.value)} />
      </Labelled>
      {fields.length > 0 && (
        <AppForm
          fields={fields}
          value={form}
          onChange={setForm}
          issues={hasTried && !resolved.ok ? resolved.issues : []}
        />
      )}
      <CheckList definition={definition} checks={checks} faults={hasTried ? faults : []} onChange={setChecks} />
      <ErrorNotice error={save.error} />
    </Dialog>
  );
}

const KIND_OPTIONS = CHECK_KINDS.map((value) => ({ value, label: CHECK_WORDS[value] }));

const HINTS: Partial<Record<CheckKind, string>> = {
  contains: "Upper and lower case count.",
  not_contains: "Upper and lower case count.",
  rubric: "Say what a good result is like. The default model grades it, and gives its reason.",
};

interface CheckListProps {
  definition: AppDefinition;
  checks: Check[];
  /** By index. */
  faults: (string | undefined)[];
  onChange: (checks: Check[]) => void;
}

function CheckList({ definition, checks, faults, onChange }: CheckListProps): ReactNode {
  const artifacts = graphOf(definition).order.flatMap((stage) =>
    outputsOf(definition, stage).map(({ id, title }) => ({
      value: `${stage.id}.${id}`,
      label: `${stageName(stage)}: ${title ?? id}`,
    })),
  );
  const artifact = checks.at(-1)?.artifact ?? artifacts.at(-1)?.value;
  return (
    <div className="flex flex-col gap-2">
      <h3 className="font-semibold text-sm">Checks</h3>
      {checks.length === 0 && <p className="text-muted">With none, the example passes when its run completes.</p>}
      {checks.map((check, index) => (
        <fieldset
          key={check.uid}
          aria-label={`Check ${index + 1}`}
          className="flex min-w-0 flex-col gap-1.5 rounded-lg border p-2"
        >
          <CheckEditor
            definition={definition}
            artifacts={artifacts}
            check={check}
            onChange={(next) => onChange(checks.with(index, next))}
            onRemove={() => onChange(checks.toSpliced(index, 1))}
          />
          {faults[index] && (
            <p role="alert" className="text-danger text-sm">
              {faults[index].replaceAll("`", "")}
            </p>
          )}
        </fieldset>
      ))}
      {artifact && checks.length < LIMITS.checksInAnExample && (
        <Button
          size="sm"
          icon={Plus}
          className="self-start"
          onClick={() => onChange([...checks, { uid: newUid(), artifact, kind: "contains", value: "" }])}
        >
          Add a check
        </Button>
      )}
    </div>
  );
}

interface CheckEditorProps {
  definition: AppDefinition;
  artifacts: SelectOption<string>[];
  check: Check;
  onChange: (check: Check) => void;
  onRemove: () => void;
}

function CheckEditor({ definition, artifacts, check, onChange, onRemove }: CheckEditorProps): ReactNode {
  const { artifact, kind, value } = check;
  const type = sourceType(definition, artifact);
  const text = typeof value === "string" ? value : stringifyJson(value, null, 2);
  const hint =
    kind === "condition" && type?.format === "csv" ? "A rule about row must hold for every row." : HINTS[kind];
  // A condition means nothing as plain text, or for another artifact.
  function retarget(changes: Partial<Check>): void {
    const isCleared = kind === "condition" || changes.kind === "condition";
    onChange({ ...check, ...changes, value: isCleared ? "" : value });
  }
  return (
    <>
      <div className="flex items-center gap-1.5">
        <Select
          aria-label="Artifact"
          value={artifact}
          placeholder={`${artifact} (gone)`}
          options={artifacts}
          onChange={(next) => retarget({ artifact: next })}
          className="flex-1"
        />
        <Select
          aria-label="Kind"
          value={kind}
          options={KIND_OPTIONS}
          onChange={(next) => retarget({ kind: next })}
          className="flex-1"
        />
        <IconButton icon={X} size="sm" label="Remove the check" onClick={onRemove} />
      </div>
      {kind === "condition" && type ? (
        <ConditionEditor
          key={artifact}
          value={text}
          subjects={ruleSubjects(offeredNames(definition, artifact, type), [])}
          onChange={(next = "") => onChange({ ...check, value: next })}
        />
      ) : (
        <Textarea
          rows={2}
          aria-label={kind === "rubric" ? "Rubric" : "Text"}
          value={text}
          onChange={(event) => onChange({ ...check, value: event.target.value })}
        />
      )}
      {hint && <p className="text-muted text-sm">{hint}</p>}
    </>
  );
}

/** The keys of JSON are offered once, under the artifact's id. */
function offeredNames(definition: AppDefinition, artifact: string, type: DataType): ScopeName[] {
  const names = namesInCheck(definition, artifact, type);
  return type.format === "json" ? names.slice(0, 1) : names;
}
