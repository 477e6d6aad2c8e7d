import { useMutation } from "@tanstack/react-query";
import { FileJson } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { LIMITS } from "../../shared/limits.ts";
import { useTRPCClient } from "../api/trpc.ts";
import { useFileText } from "../form/use-file-text.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { formatBytes } from "../ui/quantities.ts";
import { Textarea } from "../ui/textarea.tsx";
import { ImportFindings } from "./import-findings.tsx";
import { documentIn, useImportCheck } from "./use-import-check.ts";
import { useOpenApp } from "./use-open-app.ts";

export function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const client = useTRPCClient();
  const picker = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const check = useImportCheck(text);
  const create = useMutation({
    meta: { inline: true },
    mutationFn: async (json: string) => client.apps.import.mutate({ definition: documentIn(json) }),
    onSuccess: useOpenApp("design"),
  });
  const textOf = useFileText();
  // A file lands in the box, where whatever is wrong with it can be mended.
  const load = useMutation({
    meta: { inline: true },
    mutationFn: async (file: File) => textOf(withinLimit(file)),
    onSuccess: setText,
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
          rows={check.data ? 6 : 12}
          spellCheck={false}
          placeholder="Paste it here, or drop a file"
          className="font-mono text-sm"
          value={text}
          onChange={(event) => {
            load.reset();
            setText(event.target.value);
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
      {check.data && <ImportFindings check={check.data} />}
    </Dialog>
  );
}

function withinLimit(file: File): File {
  if (file.size <= LIMITS.definitionBytes) return file;
  throw new Error(
    `${file.name} is ${formatBytes(file.size)}, which is more than an App can hold. Choose another file.`,
  );
}
