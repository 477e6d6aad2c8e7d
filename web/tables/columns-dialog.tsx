import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { ChangePreview } from "../../shared/stored-tables/changes.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatCount } from "../ui/quantities.ts";
import { AppsUsing } from "./apps-using.tsx";
import { CellList } from "./cell-list.tsx";
import { type DraftColumn, draftOf, isSound, ShapeEditor, shapeOf } from "./shape-editor.tsx";
import { type TableDialogProps, useRefreshTables } from "./use-table.ts";

/** A change that would touch any value is shown first, and takes a second press. */
export function ColumnsDialog({ table: latest, onClose }: TableDialogProps): ReactNode {
  // As it was when the dialog opened, so that the server can tell if someone else has changed it since.
  const [table] = useState(latest);
  const [trpc, refresh] = [useTRPC(), useRefreshTables()];
  const [draft, setDraft] = useState(() => draftOf(table, true));
  const preview = useMutation(trpc.storedTables.previewUpdate.mutationOptions({ meta: { inline: true } }));
  const update = useMutation(
    trpc.storedTables.update.mutationOptions({ meta: { inline: true }, onSuccess: () => refresh().then(onClose) }),
  );
  const { columns, key } = shapeOf(draft);
  const keyBefore = (name: string): number =>
    table.key.indexOf(draft[columns.findIndex((each) => each.name === name)]?.was ?? "");
  const change = {
    id: table.id,
    revision: table.revision,
    columns: columns.map((column, at) => ({ ...column, was: draft[at]?.was })),
    // In its old order, or moving a column would work out every row's key again.
    key: key.toSorted((a, b) => keyBefore(a) - keyBefore(b)),
  };
  const found = preview.data;
  const lost = found?.removed.filter(({ values }) => values > 0) ?? [];
  const isConfirming = found !== undefined && found.misfit_count === 0 && touchesValues(found);
  const mayBreakApps = table.columns.some(
    ({ name, type }) => !columns.some((now) => now.name === name && now.type === type),
  );

  function edit(next: DraftColumn[]): void {
    preview.reset();
    update.reset();
    setDraft(next);
  }

  function submit(): void {
    if (isConfirming) update.mutate({ ...change, rewrite: true, remove: lost.map(({ column }) => column) });
    else preview.mutate(change, { onSuccess: (outcome) => touchesValues(outcome) || update.mutate(change) });
  }

  const busy = preview.isPending || update.isPending;
  const isReviewing = found !== undefined && touchesValues(found);
  return (
    <Dialog
      wide
      title={`Columns of ${table.name}`}
      onClose={onClose}
      onSubmit={submit}
      actions={
        isReviewing && (
          <Button className="mr-auto" disabled={busy} onClick={() => edit(draft)}>
            Back to the columns
          </Button>
        )
      }
      submit={{
        label: isConfirming
          ? lost.length > 0
            ? "Save, and lose these values"
            : "Save, and rewrite these"
          : isReviewing
            ? "Check again"
            : "Save",
        variant: isConfirming && lost.length > 0 ? "danger" : "primary",
        disabled: !isSound(draft),
        busy,
      }}
    >
      {isReviewing ? <Consequences {...found} tableId={table.id} /> : <ShapeEditor draft={draft} onChange={edit} />}
      {mayBreakApps && (
        <AppsUsing table={table}>
          {(apps) =>
            apps && <Notice tone="warning">Stages that name these columns will need mending in {apps}.</Notice>
          }
        </AppsUsing>
      )}
      <ErrorNotice error={preview.error ?? update.error} />
    </Dialog>
  );
}

function touchesValues({ misfit_count, respelled_count, removed }: ChangePreview): boolean {
  return misfit_count + respelled_count > 0 || removed.some(({ values }) => values > 0);
}

function Consequences({ tableId, ...preview }: ChangePreview & { tableId: string }): ReactNode {
  const { misfit_count, misfits, respelled_count, respelled, removed } = preview;
  if (misfit_count > 0) {
    return (
      <>
        <Notice tone="danger" title={`${formatCount(misfit_count, "row")} would not fit, so nothing was changed`}>
          <a href={`/tables/${tableId}`} target="_blank" rel="noreferrer" className="link">
            Mend the rows in another tab
          </a>{" "}
          and check again, or go back and choose another type or key.
          {misfit_count > misfits.length && ` These are the first ${misfits.length}.`}
        </Notice>
        <CellList
          label="Rows that would not fit"
          outcome="Problem"
          cells={misfits.map((cell) => ({ ...cell, outcome: cell.problem }))}
        />
      </>
    );
  }
  return (
    <>
      {removed
        .filter(({ values }) => values > 0)
        .map(({ column, values }) => (
          <Notice key={column} tone="danger" title={`Removing ${column} deletes its ${formatCount(values, "value")}`}>
            This cannot be undone. To keep a copy, export the table first.
          </Notice>
        ))}
      {respelled_count > 0 && (
        <Notice
          tone="warning"
          title={`Every row fits, but ${formatCount(respelled_count, "cell")} would be written another way`}
        >
          {respelled_count > respelled.length && `These are the first ${respelled.length}.`}
        </Notice>
      )}
      <CellList
        label="Cells that would be rewritten"
        outcome="Afterwards"
        cells={respelled.map((cell) => ({ ...cell, outcome: cell.to }))}
      />
    </>
  );
}
