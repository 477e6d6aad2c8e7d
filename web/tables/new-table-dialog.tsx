import { useMutation } from "@tanstack/react-query";
import { useNavigate } from "@tanstack/react-router";
import { type ReactNode, useState } from "react";
import { sameJson } from "../../shared/json.ts";
import { foldName } from "../../shared/table/column-names.ts";
import { fieldError } from "../api/refusal.ts";
import { useTRPC } from "../api/trpc.ts";
import { inferColumns } from "../editor/panels/data-type/infer-type.ts";
import { useIsUploading } from "../form/upload.ts";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { type DraftColumn, draftOf, isSound, ShapeEditor, shapeOf } from "./shape-editor.tsx";
import { TableFile } from "./table-files.tsx";
import { useRefreshTables } from "./use-table.ts";

export function NewTableDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [trpc, navigate, refresh] = [useTRPC(), useNavigate(), useRefreshTables()];
  const [name, setName] = useState("");
  const [draft, setDraft] = useState<DraftColumn[]>([]);
  const [file, setFile] = useState<string>();
  const [headings, setHeadings] = useState<string[]>([]);
  const isUploading = useIsUploading();
  const create = useMutation(
    trpc.storedTables.create.mutationOptions({
      meta: { inline: true },
      onSuccess: ({ id }) => Promise.all([navigate({ to: "/tables/$tableId", params: { tableId: id } }), refresh()]),
    }),
  );
  const read = useMutation(
    trpc.files.preview.mutationOptions({
      onSuccess({ found, name: fileName }): void {
        setName((given) => given || fileName.replace(/\.\w+$/, ""));
        // A file that is only read another way keeps what has been chosen for its columns.
        if (!found || sameJson(found.table.columns, headings)) return;
        const { columns, rows } = found.table;
        const isDistinct = (at: number): boolean =>
          new Set(rows.flatMap((row) => row[at]?.trim() || [])).size === rows.length;
        const typed = draft.filter(({ column }) => !headings.includes(column.name));
        const key = typed.some(({ isKey }) => isKey) ? [] : columns.filter((_, at) => isDistinct(at)).slice(0, 1);
        const isTyped = (name: string): boolean => typed.some(({ column }) => foldName(column.name) === foldName(name));
        const others = inferColumns(found.table, []).filter(({ name }) => !isTyped(name));
        setHeadings(columns);
        setDraft([...typed, ...draftOf({ columns: others, key }, false)]);
      },
    }),
  );
  const shape = shapeOf(draft);
  const leave_out = headings.filter((heading) => !shape.columns.some((column) => column.name === heading));

  function choose(id: string | undefined): void {
    setFile(id);
    if (id) read.mutate({ id, format: "csv" });
  }

  return (
    <Dialog
      wide
      title="New table"
      description="Name its columns, or start from a file. It is private until you share it."
      onClose={onClose}
      onSubmit={() => create.mutate({ name, ...shape, file, leave_out })}
      submit={{
        label: "Create table",
        disabled: !isSound(draft) || isUploading || read.isPending,
        busy: create.isPending,
      }}
    >
      <Labelled label="Name" error={fieldError(create.error, "name")}>
        <Input autoComplete="off" value={name} onChange={({ target }) => setName(target.value)} />
      </Labelled>
      {read.isPending ? (
        <Spinner />
      ) : (
        <ShapeEditor draft={draft} onChange={setDraft} fixedNames={file ? headings : []} />
      )}
      <TableFile
        label="Rows from a file"
        aside="Optional"
        shape={isSound(draft) ? shape : { columns: [], key: [] }}
        file={file}
        onChange={choose}
      />
      {!fieldError(create.error, "name") && <ErrorNotice error={create.error} />}
    </Dialog>
  );
}
