import { useMutation, useQueryClient } from "@tanstack/react-query";
import pLimit from "p-limit";
import { useLayoutEffect, useRef, useState } from "react";
import type { FileField } from "../../shared/app/field.ts";
import { isZipName } from "../../shared/files.ts";
import { FILES_TOO_LARGE, LIMITS, TOO_MANY_FILES } from "../../shared/limits.ts";
import { UPLOAD_KEY, uploadFile } from "./upload-file.ts";
import { useUploadTarget } from "./upload-target.ts";
import { type ListedUpload, listedKey } from "./uploaded-row.tsx";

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
export function useManyUploads(field: FileField, ids: string[], onChange: (ids: string[]) => void): ManyUploads {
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
