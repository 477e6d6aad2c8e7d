import {
  keepPreviousData,
  skipToken,
  type UseQueryResult,
  useMutation,
  useQuery,
  useQueryClient,
} from "@tanstack/react-query";
import { Check, FileJson, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { isRecord } from "../../shared/json.ts";
import { LIMITS } from "../../shared/limits.ts";
import { parseJson } from "../../shared/parse-json.ts";
import { describeIssue } from "../../shared/result.ts";
import { typedValue, type Variables } from "../../shared/variables.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { useFileText } from "../form/upload.ts";
import { AppIcon } from "../ui/app-icon.tsx";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice, IssueList } from "../ui/error-notice.tsx";
import { Textarea } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatBytes, formatCount } from "../ui/quantities.ts";
import { type ImportAnswers, ImportQuestions, NO_ANSWERS } from "./import-questions.tsx";
import { GraphPicture } from "./library-card.tsx";
import { useOpenApp } from "./use-open-app.ts";

export function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const client = useTRPCClient();
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const openApp = useOpenApp("design");
  const picker = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [answers, setAnswers] = useState(NO_ANSWERS);
  const check = useImportCheck(text, answers.replacements);
  const needs = check.data?.needs ?? [];
  const create = useMutation({
    meta: { inline: true },
    mutationFn: async (json: string) => {
      const asked = needs.flatMap(({ kind, id }) => (kind === "variable" ? id : []));
      const variables = Object.fromEntries(
        [...answers.variables]
          .filter(([name, value]) => value && asked.includes(name))
          .map(([name, text]) => [name, typedValue(text)]),
      );
      return client.apps.import.mutate({ definition: documentIn(json, answers.replacements, variables) });
    },
    onSuccess(app) {
      // It may have made child Apps and variables too.
      void queryClient.invalidateQueries(trpc.apps.list.pathFilter());
      void queryClient.invalidateQueries(trpc.variables.pathFilter());
      return openApp(app);
    },
  });
  const textOf = useFileText();
  // A file lands in the box, where whatever is wrong with it can be mended.
  const load = useMutation({
    meta: { inline: true },
    mutationFn: async (file: File) => textOf(withinLimit(file)),
    onSuccess(loaded) {
      setText(loaded);
      setAnswers(NO_ANSWERS);
    },
  });
  const hasProblems = Boolean(check.data?.problems.length);
  const createError = create.variables === text && !hasProblems && create.error;

  function importFile(files: FileList | null): void {
    if (files?.[0]) load.mutate(files[0]);
  }

  return (
    <Dialog
      wide
      title="Import an app"
      description="From a file that Export wrote, or any App definition in JSON."
      onClose={onClose}
      onSubmit={() => create.mutate(text)}
      actions={
        <>
          <Button icon={FileJson} className="mr-auto" onClick={() => picker.current?.click()}>
            Choose a file
          </Button>
          <Button
            type="submit"
            variant="primary"
            busy={create.isPending}
            disabled={!text.trim() || (hasProblems && !check.isPlaceholderData)}
          >
            Import
          </Button>
        </>
      }
    >
      <Labelled label="Definition">
        <Textarea
          rows={needs.length > 0 ? 2 : check.data ? 6 : 12}
          spellCheck={false}
          placeholder="Paste it here, or drop a file"
          className="font-mono text-sm"
          value={text}
          onChange={(event) => {
            load.reset();
            setText(event.target.value);
            setAnswers(answersStillAsked(answers, event.target.value));
          }}
          onDrop={(event) => {
            if (event.dataTransfer.files.length > 0) event.preventDefault();
            importFile(event.dataTransfer.files);
          }}
        />
      </Labelled>
      <input
        ref={picker}
        hidden
        type="file"
        accept=".json,application/json"
        onChange={({ target }) => {
          importFile(target.files);
          target.value = "";
        }}
      />
      <ErrorNotice error={load.error ?? check.error ?? createError} />
      {check.data && (
        <ImportFindings check={check.data}>
          {needs.length > 0 && <ImportQuestions needs={needs} answers={answers} onChange={setAnswers} />}
        </ImportFindings>
      )}
    </Dialog>
  );
}

function withinLimit(file: File): File {
  if (file.size <= LIMITS.definitionBytes) return file;
  throw new Error(
    `${file.name} is ${formatBytes(file.size)}, which is more than an App can hold. Choose another file.`,
  );
}

/** The server refuses an answer about something that the text no longer names. */
function answersStillAsked({ replacements, variables }: ImportAnswers, text: string): ImportAnswers {
  const folded = text.toLowerCase();
  return { variables, replacements: new Map([...replacements].filter(([id]) => folded.includes(id.toLowerCase()))) };
}

/** A question stands for each of these. */
const ASKED = ["unknown_reviewer", "unknown_group", "unknown_app", "unknown_table", "unknown_variable"];

/** What a document is, what it needs and all that is wrong with it. */
function ImportFindings({ check, children }: { check: ImportCheck; children: ReactNode }): ReactNode {
  const { app, skills, connects, needs } = check;
  const isAsking = needs.some(({ is_open }) => is_open);
  const isUnasked = ({ code = "" }: { code?: string }): boolean => !isAsking || !ASKED.includes(code);
  const [problems, warnings] = [check.problems.filter(isUnasked), check.warnings.filter(isUnasked)];
  return (
    <>
      {app && (
        <section aria-label="What it needs" className="shrink-0 rounded-xl border">
          <GraphPicture sketch={app.sketch} />
          <div className="flex flex-col gap-2 px-3.5 py-3">
            <h3 className="flex items-center gap-1.75 font-semibold text-md">
              <AppIcon icon={app.icon} />
              <span className="truncate">{app.name}</span>{" "}
              <span className="shrink-0 font-normal text-base text-muted">
                {formatCount(app.stage_types.length, "stage")}
              </span>
            </h3>
            <Needs
              kind="Skills"
              lack="not installed"
              needs={skills.map(({ id, installed }) => ({ id, met: installed }))}
            />
            <Needs
              kind="Connects"
              lack="not on this server"
              needs={connects.map(({ id, known }) => ({ id, met: known }))}
            />
          </div>
        </section>
      )}
      {children}
      {problems.length > 0 && (
        <Notice tone="danger" title={`${formatCount(problems.length, "problem")} to mend before it can be imported`}>
          <IssueList issues={problems} />
        </Notice>
      )}
      {warnings.length > 0 && (
        <Notice
          tone="warning"
          title={`${formatCount(warnings.length, "warning")}, which can wait until after the import`}
        >
          <IssueList issues={warnings} />
        </Notice>
      )}
    </>
  );
}

interface NeedsProps {
  kind: string;
  /** Said of one that is not met. */
  lack: string;
  needs: { id: string; met: boolean }[];
}

function Needs({ kind, lack, needs }: NeedsProps): ReactNode {
  return (
    <p className="flex flex-wrap items-center gap-1.5">
      <span className="w-17 text-muted">{kind}</span> {needs.length === 0 && "None needed"}
      {needs.map(({ id, met }) => (
        <Badge key={id} tone={met ? "success" : "warning"} icon={met ? Check : X}>
          {met ? id : `${id}, ${lack}`}
        </Badge>
      ))}
    </p>
  );
}

const TYPING_PAUSE_MS = 250;

type ImportCheck = Outputs["apps"]["check"];

/** What importing `text` would meet, asked once the typing pauses. */
function useImportCheck(text: string, replacements: ImportAnswers["replacements"]): UseQueryResult<ImportCheck> {
  const client = useTRPCClient();
  async function check({ signal }: { signal: AbortSignal }): Promise<ImportCheck> {
    await new Promise((resolve) => setTimeout(resolve, TYPING_PAUSE_MS));
    signal.throwIfAborted();
    return client.apps.check.mutate({ definition: documentIn(text, replacements) }, { signal });
  }
  return useQuery({
    queryKey: ["import check", text, [...replacements]],
    queryFn: text.trim() ? check : skipToken,
    placeholderData: text.trim() ? keepPreviousData : undefined,
    gcTime: 0,
  });
}

function documentIn(text: string, replacements: ImportAnswers["replacements"], variables: Variables = {}): unknown {
  if (text.length > LIMITS.definitionBytes) throw new Error("This is more text than an App can hold.");
  const parsed = parseJson(text);
  if (!parsed.ok) throw new Error(`This is not valid JSON. ${parsed.issues.map(describeIssue).join(" ")}`);
  const { value } = parsed;
  return isRecord(value) ? { ...value, replacements: Object.fromEntries(replacements), variables } : value;
}
