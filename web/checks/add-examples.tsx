import { useMutation } from "@tanstack/react-query";
import { FileUp, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { addExamples } from "../../shared/change/gestures/examples.ts";
import { blankExamplesCsv, examplesFromCsv } from "../../shared/checks/examples-from-csv.ts";
import { localToday } from "../../shared/fields/date.ts";
import { LIMITS } from "../../shared/limits.ts";
import { useDraft, useDraftActions } from "../editor/draft/draft-context.ts";
import { useFileText } from "../form/upload.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice, IssueList } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatBytes, formatCount } from "../ui/quantities.ts";
import { ExampleDialog } from "./example-dialog.tsx";

export function AddExamples(): ReactNode {
  const [open, setOpen] = useState<"by hand" | "import">();
  const isFull = useDraft((draft) => draft.content.examples.length >= LIMITS.examples);
  if (isFull) return <p className="text-muted">An App holds up to {LIMITS.examples} examples.</p>;
  return (
    <>
      <Button icon={Plus} onClick={() => setOpen("by hand")}>
        Add an example
      </Button>
      <Button icon={FileUp} onClick={() => setOpen("import")}>
        Import a CSV
      </Button>
      {open === "by hand" && <ExampleDialog onClose={() => setOpen(undefined)} />}
      {open === "import" && <ImportDialog onClose={() => setOpen(undefined)} />}
    </>
  );
}

const LARGEST_FILE = 2_000_000;

function ImportDialog({ onClose }: { onClose: () => void }): ReactNode {
  const { edit, undo } = useDraftActions();
  const definition = useDraft((draft) => draft.content);
  const textOf = useFileText();
  const read = useMutation({
    meta: { inline: true },
    async mutationFn(file: File) {
      if (file.size > LARGEST_FILE)
        throw new Error(`The file is larger than ${formatBytes(LARGEST_FILE)}, which is the limit.`);
      return examplesFromCsv(definition, await textOf(file), localToday());
    },
  });
  const examples = read.data?.ok ? read.data.value : [];
  const count = formatCount(examples.length, "example");

  function add(): void {
    edit(addExamples(examples));
    onClose();
    toast(`Added ${count} to the draft`, { action: { label: "Undo", onClick: undo } });
  }

  return (
    <Dialog
      title="Import examples"
      description="Each row becomes an example in the draft. Once saved, whoever can open or fork the App sees them."
      onClose={onClose}
      onSubmit={() => examples.length > 0 && add()}
      submit={{ label: "Import", disabled: examples.length === 0 }}
    >
      <p>
        Name each column after a field, or after a check such as <code className="text-sm">contains</code> or{" "}
        <code className="text-sm">rubric</code>.{" "}
        <a
          download="examples.csv"
          href={`data:text/csv,${encodeURIComponent(blankExamplesCsv(definition))}`}
          className="link"
        >
          Download a blank one for this App
        </a>
        .
      </p>
      <Labelled label="CSV file">
        <Input
          type="file"
          accept=".csv,.tsv,.txt"
          className="py-1 file:mr-2 file:font-medium"
          onChange={({ target: { files } }) => (files?.[0] ? read.mutate(files[0]) : read.reset())}
        />
      </Labelled>
      <ErrorNotice error={read.error} />
      {read.data?.ok === false && (
        <Notice tone="danger" title="Nothing can be imported until this is mended">
          <IssueList issues={read.data.issues} />
        </Notice>
      )}
      {examples.length > 0 && (
        <Notice tone="success">
          {count}, with {formatCount(examples.flatMap(({ checks }) => checks).length, "check")}.
        </Notice>
      )}
    </Dialog>
  );
}
