import { type UseMutationResult, useMutation, useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { z } from "zod";
import type { FileField } from "../../shared/app/field.ts";
import { columnsOfFile, type StoredTableReply, type TableShape } from "../../shared/stored-tables/stored-table.ts";
import { type Outputs, useTRPC, useTRPCClient } from "../api/trpc.ts";
import { FileControl } from "../form/file-controls.tsx";
import { useIsUploading } from "../form/upload.ts";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice, IssueList } from "../ui/error-notice.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { saveBlob } from "../ui/save-blob.ts";
import { CellList } from "./cell-list.tsx";
import { type TableDialogProps, useRefreshTables } from "./use-table.ts";

/** By `fetch`, so that a refusal is shown, and not saved as the file. */
export function useExport({ id, name }: StoredTableReply): UseMutationResult<void, Error, "csv" | "xlsx"> {
  return useMutation({
    async mutationFn(format): Promise<void> {
      const reply = await fetch(`/api/tables/${id}/export?format=${format}`);
      if (!reply.ok) throw new Error(z.object({ message: z.string() }).parse(await reply.json()).message);
      saveBlob(await reply.blob(), `${name}.${format}`);
    },
  });
}

interface TableFileProps {
  label: string;
  aside?: string;
  /** What the file is checked against. */
  shape: TableShape;
  file: string | undefined;
  onChange: (file: string | undefined) => void;
}

/** A form's own control for a table, which shows how the file was read and lets that be corrected. */
export function TableFile({ label, aside, shape, file, onChange }: TableFileProps): ReactNode {
  const field: FileField = {
    uid: "rows",
    id: "rows",
    label,
    type: "file",
    format: "csv",
    columns: columnsOfFile(shape),
  };
  return (
    <Labelled label={label} aside={aside} className="shrink-0">
      <FileControl field={field} value={file} onChange={(id) => onChange(typeof id === "string" ? id : undefined)} />
    </Labelled>
  );
}

export function ImportDialog({ table, onClose }: TableDialogProps): ReactNode {
  const { id, revision, key } = table;
  const [trpc, client, refresh] = [useTRPC(), useTRPCClient(), useRefreshTables()];
  const [file, setFile] = useState<string>();
  const isUploading = useIsUploading();
  const preview = useQuery({
    queryKey: ["import-preview", id, revision, file],
    queryFn: () => client.storedTables.previewImport.mutate({ id, file: file ?? "" }),
    enabled: file !== undefined,
    staleTime: Infinity,
    gcTime: 0,
  });
  const apply = useMutation(
    trpc.storedTables.import.mutationOptions({
      meta: { inline: true },
      async onSuccess({ added, changed }): Promise<void> {
        toast(`${formatCount(added, "row")} added, and ${changed.toLocaleString("en")} changed.`);
        onClose();
        await refresh();
      },
    }),
  );
  const { added = 0, changed = 0, unknown_columns = [], issues = [] } = preview.data ?? {};
  return (
    <Dialog
      wide
      title={`Import into ${table.name}`}
      description={`A row whose ${key.join(" and ")} the table has already is changed, and any other is added. None is deleted.`}
      onClose={onClose}
      onSubmit={() => file && apply.mutate({ id, file, leave_out: unknown_columns })}
      submit={{
        label: added + changed > 0 ? `Import ${formatCount(added + changed, "row")}` : "Import",
        disabled: isUploading || issues.length > 0 || added + changed === 0,
        busy: apply.isPending,
      }}
    >
      <TableFile label="File" shape={table} file={file} onChange={setFile} />
      {file && <Loaded query={preview}>{(found) => <ImportOutcome {...found} />}</Loaded>}
      <ErrorNotice error={apply.error} />
    </Dialog>
  );
}

function ImportOutcome(found: Outputs["storedTables"]["previewImport"]): ReactNode {
  const { added, changed, unchanged, changes, unknown_columns, issues, is_read } = found;
  // The file's own card lists what kept it from being read.
  if (!is_read) return null;
  if (issues.length > 0) {
    return (
      <Notice tone="danger" title="Mend these rows in the file, and choose it again">
        <IssueList issues={issues.map(({ message }) => ({ path: "", message }))} />
      </Notice>
    );
  }
  return (
    <>
      <p role="status" className="font-medium">
        {joinFacts(
          `${formatCount(added, "row")} to add`,
          `${changed.toLocaleString("en")} to change`,
          `${unchanged.toLocaleString("en")} the same already`,
        )}
      </p>
      {unknown_columns.length > 0 && (
        <Notice tone="warning">
          Left out, as the table has no such column: {unknown_columns.join(", ")}. To keep one, add it under Columns
          first.
        </Notice>
      )}
      <CellList
        label="The first changes"
        outcome="Afterwards"
        cells={changes.map((cell) => ({ ...cell, outcome: cell.to }))}
      />
    </>
  );
}
