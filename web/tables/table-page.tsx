import { useMutation, useQuery } from "@tanstack/react-query";
import { Link, useNavigate, useParams } from "@tanstack/react-router";
import { Archive, Columns3, Copy, Download, Ellipsis, Pencil, Share2, Trash2, Upload } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { fieldError, formError, refusalOf } from "../api/refusal.ts";
import { useTRPC } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { CopyField } from "../ui/copy-field.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Loaded } from "../ui/loading.tsx";
import { Menu, type MenuItem } from "../ui/menu.tsx";
import { Notice } from "../ui/notice.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { formatCount } from "../ui/quantities.ts";
import { AppsUsing } from "./apps-using.tsx";
import { ColumnsDialog } from "./columns-dialog.tsx";
import { ImportDialog, useExport } from "./table-files.tsx";
import { TableRows } from "./table-rows.tsx";
import { ShareTableDialog, SharingBadge } from "./table-sharing.tsx";
import { type TableDialogProps, useRefreshTables } from "./use-table.ts";

/** Asking costs the server the same whatever the table's size. Rows are fetched only when it says that they changed. */
const POLL_MS = 2000;

export function TablePage(): ReactNode {
  const { tableId: id } = useParams({ from: "/workspace/tables/$tableId" });
  const query = useQuery(useTRPC().storedTables.get.queryOptions({ id }, { refetchInterval: POLL_MS }));
  const isGone = refusalOf(query.error)?.code === "not_found";
  return (
    <Loaded query={isGone ? { data: undefined, error: query.error, refetch: query.refetch } : query}>
      {(table) => <OpenTable key={table.id} table={table} />}
    </Loaded>
  );
}

const DIALOGS = {
  columns: ColumnsDialog,
  import: ImportDialog,
  share: ShareTableDialog,
  about: AboutDialog,
  delete: DeleteDialog,
};

function OpenTable({ table }: { table: StoredTableReply }): ReactNode {
  const { name, can, archived_at } = table;
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const OpenDialog = open && DIALOGS[open];
  const download = useExport(table);
  const more: MenuItem[] = [
    {
      label: can.manage ? "Name and id…" : "Id and Apps…",
      icon: can.manage ? Pencil : Copy,
      onSelect: () => setOpen("about"),
    },
  ];
  if (can.own)
    more.push("separator", { label: "Delete…", icon: Trash2, danger: true, onSelect: () => setOpen("delete") });
  const heading = (
    <div className="flex min-w-0 items-center gap-2">
      <Link to="/tables" className="text-muted hover:text-ink">
        Tables
      </Link>
      <span aria-hidden className="text-faint">
        /
      </span>
      <h1 className="truncate font-semibold text-md">{name}</h1>
      <SharingBadge table={table} />
    </div>
  );
  if (archived_at) {
    return (
      <>
        <PageHeader title={name} heading={heading} />
        <ArchivedTable table={table} />
      </>
    );
  }
  return (
    <>
      <PageHeader title={name} heading={heading}>
        <div className="flex flex-wrap items-center justify-end gap-2 max-sm:[&>button:not([aria-label])>svg]:hidden">
          {can.manage && (
            <Button icon={Columns3} onClick={() => setOpen("columns")}>
              Columns
            </Button>
          )}
          {can.write && (
            <Button icon={Upload} onClick={() => setOpen("import")}>
              Import
            </Button>
          )}
          <Menu
            trigger={
              <Button icon={Download} busy={download.isPending}>
                Export
              </Button>
            }
            items={[
              { label: "CSV", onSelect: () => download.mutate("csv") },
              { label: "Excel", onSelect: () => download.mutate("xlsx") },
            ]}
          />
          {can.own && (
            <Button icon={Share2} onClick={() => setOpen("share")}>
              Share
            </Button>
          )}
          <Menu trigger={<IconButton icon={Ellipsis} label="More" />} items={more} />
        </div>
      </PageHeader>
      {/* Edits go by the places of the columns, so none is undone across a change of them. */}
      <TableRows key={table.revision} table={table} />
      {OpenDialog && <OpenDialog table={table} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function ArchivedTable({ table }: { table: StoredTableReply }): ReactNode {
  const refresh = useRefreshTables();
  const restore = useMutation(useTRPC().storedTables.restore.mutationOptions({ onSuccess: refresh }));
  const action = (
    <Button variant="primary" busy={restore.isPending} onClick={() => restore.mutate({ id: table.id })}>
      Restore
    </Button>
  );
  return (
    <EmptyState icon={Archive} title="This table is archived" action={action}>
      It is kept for 30 days, with its {formatCount(table.row_count, "row")}, and then deleted for good.
    </EmptyState>
  );
}

function AboutDialog({ table, onClose }: TableDialogProps): ReactNode {
  const refresh = useRefreshTables();
  const [name, setName] = useState(table.name);
  const rename = useMutation(
    useTRPC().storedTables.update.mutationOptions({ meta: { inline: true }, onSuccess: () => refresh().then(onClose) }),
  );
  return (
    <Dialog
      title="About this table"
      onClose={onClose}
      {...(table.can.manage
        ? { onSubmit: () => rename.mutate({ id: table.id, name }), submit: { label: "Save", busy: rename.isPending } }
        : { actions: <Button onClick={onClose}>Done</Button> })}
    >
      {table.can.manage && (
        <Labelled label="Name" error={fieldError(rename.error, "name")}>
          <Input value={name} onChange={({ target }) => setName(target.value)} />
        </Labelled>
      )}
      <Labelled label="Id" hint="Scripts and the API name the table by this.">
        <CopyField label="The table’s id" text={table.id} />
      </Labelled>
      <AppsUsing table={table}>{(apps) => <p>{apps ? <>Used by {apps}.</> : "No App uses it yet."}</p>}</AppsUsing>
      <ErrorNotice error={formError(rename.error)} />
    </Dialog>
  );
}

function DeleteDialog({ table, onClose }: TableDialogProps): ReactNode {
  const { id, name, row_count } = table;
  const [trpc, navigate, refresh] = [useTRPC(), useNavigate(), useRefreshTables()];
  const restore = useMutation(trpc.storedTables.restore.mutationOptions({ onSuccess: refresh }));
  const archive = useMutation(
    trpc.storedTables.archive.mutationOptions({
      meta: { inline: true },
      async onSuccess(): Promise<void> {
        await navigate({ to: "/tables" });
        toast(`${name} is archived.`, { action: { label: "Undo", onClick: () => restore.mutate({ id }) } });
        await refresh();
      },
    }),
  );
  return (
    <Dialog
      title={`Delete ${name}?`}
      description={`It stays under Archived for 30 days, with its ${formatCount(row_count, "row")}. You can restore it until then.`}
      onClose={onClose}
      onSubmit={() => archive.mutate({ id })}
      submit={{ label: "Delete table", variant: "danger", busy: archive.isPending }}
    >
      <AppsUsing table={table}>
        {(apps) =>
          apps ? <Notice tone="warning">The stages that use it will fail in {apps}.</Notice> : <p>No App uses it.</p>
        }
      </AppsUsing>
      <ErrorNotice error={archive.error} />
    </Dialog>
  );
}
