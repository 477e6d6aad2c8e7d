import { useIsMutating } from "@tanstack/react-query";
import { createContext, use } from "react";
import { z } from "zod";
import type { Format } from "../../shared/app/data-type.ts";
import { FILE_TOO_LARGE, LIMITS } from "../../shared/limits.ts";
import { type Inputs, type Outputs, useTRPCClient } from "../api/trpc.ts";

export const UPLOAD_KEY = ["upload"];

const answerSchema = z.union([z.object({ id: z.string() }), z.object({ message: z.string() })]);

interface UploadOptions {
  url?: string;
  signal?: AbortSignal;
  onProgress?: (share: number) => void;
}

/** Resolves to the upload's id. It uses XMLHttpRequest because fetch does not report what has been sent. */
export function uploadFile(
  file: File,
  { url = "/api/files", signal, onProgress }: UploadOptions = {},
): Promise<string> {
  if (file.size > LIMITS.fileBytes) return Promise.reject(new Error(FILE_TOO_LARGE));
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", url);
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress?.(event.loaded / event.total);
    request.onabort = () => reject(signal?.reason);
    request.onerror = () => reject(new Error("The file could not be sent. Check your connection and choose it again."));
    request.onload = () => {
      const answer = answerSchema.safeParse(request.response).data;
      if (answer && "id" in answer) resolve(answer.id);
      else reject(new Error(answer?.message ?? `The upload failed with status ${request.status}. Try again.`));
    };
    signal?.addEventListener("abort", () => request.abort());
    const body = new FormData();
    body.append("file", file);
    request.send(body);
  });
}

/** A run that starts while this is true would go without the file. */
export function useIsUploading(): boolean {
  return useIsMutating({ mutationKey: UPLOAD_KEY }) > 0;
}

/** Where a form's files go, and who says how they were read. */
export interface UploadTarget {
  url: string;
  preview(input: Inputs["files"]["preview"]): Promise<Outputs["files"]["preview"]>;
  correct(input: Inputs["files"]["correct"]): Promise<Outputs["files"]["correct"]>;
}

/** Provided by a form whose user is not signed in. */
export const UploadTargetContext = createContext<UploadTarget | null>(null);

export function useUploadTarget(): UploadTarget {
  const { files } = useTRPCClient();
  return (
    use(UploadTargetContext) ?? {
      url: "/api/files",
      preview: (input) => files.preview.mutate(input),
      correct: (input) => files.correct.mutate(input),
    }
  );
}

/** The files that a field of each format takes. */
export const FILE_KINDS: Record<Format, { words: string; accept?: string }> = {
  csv: { words: "CSV, TSV or Excel (.xlsx)", accept: ".csv,.tsv,.tab,.txt,.xlsx,.xlsm" },
  markdown: { words: "Text, PDF, Word or Excel", accept: "text/*,.md,.markdown,.txt,.pdf,.docx,.xlsx,.xlsm" },
  json: { words: "JSON", accept: ".json,.txt" },
  html: { words: "HTML", accept: ".html,.htm" },
  code: { words: "Any text file" },
  image: { words: "PNG, JPEG, GIF, WebP or SVG", accept: ".png,.jpg,.jpeg,.gif,.webp,.svg" },
  file: { words: "Any file" },
};

/** A picked file's text. The server reads it, since a browser takes every file for UTF-8. */
export function useFileText(): (file: File) => Promise<string> {
  const { files } = useTRPCClient();
  return async (file) => (await files.text.query({ id: await uploadFile(file) })).text;
}
