import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { clsx } from "clsx";
import { FileArchive, FileText, Upload, X } from "lucide-react";
import pLimit from "p-limit";
import { type DragEvent, type ReactNode, useLayoutEffect, useRef, useState } from "react";
import { typeOf } from "../../shared/app/data-type.ts";
import type { FileField } from "../../shared/app/field.ts";
import { isZipName } from "../../shared/files.ts";
import { FILES_TOO_LARGE, LIMITS, TOO_MANY_FILES } from "../../shared/limits.ts";
import type { Outputs } from "../api/trpc.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { useLabelled } from "../ui/labelled.tsx";
import { Notice } from "../ui/notice.tsx";
import { formatBytes, formatCount, joinFacts } from "../ui/quantities.ts";
import { Spinner } from "../ui/spinner.tsx";
import { type ControlProps, textOf } from "./control-props.ts";
import { FILE_KINDS, UPLOAD_KEY, uploadFile, useUploadTarget } from "./upload.ts";
import { UploadCard } from "./upload-card.tsx";

export function FileControl({ field, value, onChange }: ControlProps<"file">): ReactNode {
  const [share, setShare] = useState(0);
  const [isOver, setOver] = useState(false);
  const { url } = useUploadTarget();
  const upload = useMutation({
    mutationKey: UPLOAD_KEY,
    meta: { inline: true },
    async mutationFn({ files: [file, another], abort }: { files: File[]; abort: AbortController }) {
      if (!file || another) throw new Error("This field takes one file. Drop just one.");
      return uploadFile(file, { url, signal: abort.signal, onProgress: setShare });
    },
  });

  function cancel(): void {
    upload.variables?.abort.abort();
    upload.reset();
  }

  function send(files: FileList | null): void {
    if (!files?.length) return;
    cancel();
    setShare(0);
    upload.mutate({ files: [...files], abort: new AbortController() }, { onSuccess: (id) => onChange(id) });
  }

  function track(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") send(event.dataTransfer.files);
  }

  const id = textOf(value);
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: dropping is a shortcut for the file input inside
    <div onDragOver={track} onDragLeave={track} onDrop={track} className="flex flex-col gap-1.5">
      <div className={clsx("rounded-lg", isOver && "ring-2 ring-accent")}>
        {upload.isPending ? (
          <UploadProgress name={upload.variables.files[0]?.name} share={share} onCancel={cancel} />
        ) : id ? (
          <UploadCard id={id} field={field} onChange={onChange} />
        ) : (
          <DropZone field={field} onChoose={send} />
        )}
      </div>
      <ErrorNotice error={upload.error} />
    </div>
  );
}

const PAGE = 100;

/** A file field with `multiple`. */
export function FilesControl({ field, value, onChange }: ControlProps<"file">): ReactNode {
  const [isOver, setOver] = useState(false);
  const [limit, setLimit] = useState(PAGE);
  const ids = [value].flat().filter((id): id is string => typeof id === "string" && id !== "");
  const change = (next: string[]): void => onChange(next.length > 0 ? next : undefined);
  const { progress, faults, send, cancel } = useManyUploads(field, ids, change);

  function track(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") send([...event.dataTransfer.files]);
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: dropping is a shortcut for the file input inside
    <div onDragOver={track} onDragLeave={track} onDrop={track} className="flex flex-col gap-1.5">
      <div className={clsx("rounded-lg", isOver && "ring-2 ring-accent")}>
        <DropZone field={field} onChoose={(files) => send([...(files ?? [])])} />
      </div>
      {progress && (
        <UploadProgress
          name={`${progress.done} of ${formatCount(progress.total, "file")}`}
          share={progress.done / progress.total}
          onCancel={cancel}
        />
      )}
      {faults.length > 0 && (
        <Notice tone="danger" title="Not uploaded" className="max-h-40 overflow-y-auto">
          {faults.map((fault, index) => (
            <p key={index}>{fault}</p>
          ))}
        </Notice>
      )}
      {ids.length > 0 && (
        <div className="overflow-hidden rounded-lg border border-line-strong">
          <div className="flex items-center justify-between border-b bg-subtle py-0.5 pr-1 pl-3">
            <span role="status" className="font-medium">
              {ids.length.toLocaleString("en")} uploaded
            </span>
            <Button variant="ghost" size="sm" onClick={() => change([])}>
              Remove all
            </Button>
          </div>
          <div className="max-h-52 overflow-y-auto py-1">
            <ul aria-label="Uploaded files">
              {ids.slice(0, limit).map((id) => (
                <UploadedRow
                  key={id}
                  id={id}
                  field={field}
                  onRemove={() => change(ids.filter((other) => other !== id))}
                />
              ))}
            </ul>
            {ids.length > limit && (
              <Button variant="ghost" size="sm" className="w-full" onClick={() => setLimit(limit + PAGE)}>
                Show more
              </Button>
            )}
          </div>
        </div>
      )}
    </div>
  );
}

const AT_ONCE = 4;

interface ManyUploads {
  /** How many of the files on their way have arrived. */
  progress: { done: number; total: number } | undefined;
  /** About the last files chosen: why they were refused together, or why each one that failed did. */
  faults: string[];
  send: (files: File[]) => void;
  cancel: () => void;
}

/** Adds files to `ids` in the order chosen. One that fails is named, and the others are kept, as they are on cancelling. */
function useManyUploads(field: FileField, ids: string[], onChange: (ids: string[]) => void): ManyUploads {
  const queries = useQueryClient();
  const { url } = useUploadTarget();
  const [progress, setProgress] = useState({ done: 0, total: 0 });
  const [faults, setFaults] = useState<string[]>([]);
  const abort = useRef(new AbortController());
  // Files may be removed, or more dropped, while these are on their way.
  const latest = useRef(ids);
  useLayoutEffect(() => {
    latest.current = ids;
  });

  async function sendOne(file: File, signal: AbortSignal): Promise<string[]> {
    try {
      signal.throwIfAborted();
      const id = await uploadFile(file, { url, signal });
      // Only a zip has more to tell than the browser knows.
      const known: ListedUpload = { name: file.name, size: file.size, file_count: null, issues: [] };
      if (!isZipName(file.name)) queries.setQueryData(listedKey(field, id), known);
      return [id];
    } catch (error) {
      if (!signal.aborted && error instanceof Error)
        setFaults((earlier) => [...earlier, `${file.name}: ${error.message}`]);
      return [];
    } finally {
      setProgress(({ done, total }) => (done + 1 < total ? { done: done + 1, total } : { done: 0, total: 0 }));
    }
  }

  const upload = useMutation({
    mutationKey: UPLOAD_KEY,
    async mutationFn(files: File[]) {
      const { signal } = abort.current;
      const added = await pLimit(AT_ONCE).map(files, (file) => sendOne(file, signal));
      latest.current = [...latest.current, ...added.flat()];
      onChange(latest.current);
    },
  });

  function send(files: File[]): void {
    const sizes = [...files, ...ids.map((id) => queries.getQueryData<ListedUpload>(listedKey(field, id)))];
    const size = sizes.reduce((sum, file) => sum + (file?.size ?? 0), 0);
    if (sizes.length > LIMITS.filesInAField) setFaults([TOO_MANY_FILES]);
    else if (size > LIMITS.fieldBytes) setFaults([FILES_TOO_LARGE]);
    else if (files.length > 0) {
      setFaults([]);
      setProgress(({ done, total }) => ({ done, total: total + files.length }));
      upload.mutate(files);
    }
  }

  function cancel(): void {
    abort.current.abort();
    abort.current = new AbortController();
  }

  return { progress: progress.total > 0 ? progress : undefined, faults, send, cancel };
}

type ListedUpload = Pick<Outputs["files"]["preview"], "name" | "size" | "file_count" | "issues">;

function listedKey(field: FileField, id: string): unknown[] {
  return ["listed-upload", field.uid, id];
}

function UploadedRow({ id, field, onRemove }: { id: string; field: FileField; onRemove: () => void }): ReactNode {
  const target = useUploadTarget();
  const { data, error, isFetching } = useQuery<ListedUpload>({
    queryKey: listedKey(field, id),
    queryFn: () => target.preview({ id, ...typeOf(field) }),
    staleTime: "static",
  });
  const name = data?.name ?? "Upload";
  const Icon = isZipName(name) ? FileArchive : FileText;
  const fault = error?.message ?? data?.issues[0]?.message;
  return (
    <li className="py-0.5 pr-1.5 pl-3">
      <div className="flex items-center gap-2">
        {isFetching ? <Spinner /> : <Icon size={14} className="text-muted" />}
        <span className="flex-1 truncate">{name}</span>
        <span className="shrink-0 text-muted text-sm">
          {data && joinFacts(data.file_count !== null && formatCount(data.file_count, "file"), formatBytes(data.size))}
        </span>
        <IconButton icon={X} size="sm" label={`Remove ${name}`} onClick={onRemove} />
      </div>
      {fault && (
        <p role="alert" className="pb-1 pl-5.5 text-danger text-sm">
          {fault}
        </p>
      )}
    </li>
  );
}

function DropZone({ field, onChoose }: { field: FileField; onChoose: (files: FileList | null) => void }): ReactNode {
  const { words, accept } = FILE_KINDS[field.format ?? "file"];
  const needed = field.columns?.filter((column) => column.required !== false).map((column) => column.name) ?? [];
  return (
    <label className="relative flex cursor-pointer flex-col items-center gap-0.5 rounded-lg border border-line-strong border-dashed bg-subtle px-4 py-4 text-center hover:bg-fill has-aria-invalid:border-danger has-focus-visible:outline-2 has-focus-visible:outline-accent">
      <input
        {...useLabelled()}
        type="file"
        accept={accept && field.multiple ? `${accept},.zip` : accept}
        multiple={field.multiple}
        className="sr-only"
        onChange={({ target }) => {
          onChoose(target.files);
          target.value = "";
        }}
      />
      <Upload size={16} className="mb-1 text-muted" />
      <span className="font-medium">
        {field.placeholder ||
          (field.multiple ? "Drop files or a zip here, or choose them" : "Drop a file here, or choose one")}
      </span>
      <span className="wrap-anywhere text-muted text-sm">
        {words}
        {needed.length > 0 && `, with the ${needed.length === 1 ? "column" : "columns"} ${needed.join(", ")}`}
      </span>
    </label>
  );
}

function UploadProgress({ name, share, onCancel }: { name?: string; share: number; onCancel: () => void }): ReactNode {
  const percent = Math.round(share * 100);
  return (
    <div className="rounded-lg border border-line-strong py-2 pr-1.5 pl-3">
      <div className="flex items-center gap-2">
        <span className="flex-1 truncate font-medium">{name}</span>
        <span className="text-muted text-sm tabular-nums">{percent}%</span>
        <IconButton icon={X} size="sm" label="Cancel the upload" onClick={onCancel} />
      </div>
      <div
        role="progressbar"
        aria-label="Upload"
        aria-valuenow={percent}
        className="my-1 mr-1.5 h-1 rounded-full bg-fill"
      >
        <div style={{ width: `${percent}%` }} className="h-full rounded-full bg-ink transition-[width]" />
      </div>
    </div>
  );
}
