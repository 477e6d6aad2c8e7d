import { useQuery } from "@tanstack/react-query";
import { FileArchive, FileText, X } from "lucide-react";
import type { ReactNode } from "react";
import type { FileField } from "../../shared/app/field.ts";
import { typeOf } from "../../shared/app/port-types.ts";
import { isZipName } from "../../shared/files.ts";
import type { Outputs } from "../api/trpc.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { formatBytes, formatCount, joinFacts } from "../ui/quantities.ts";
import { Spinner } from "../ui/spinner.tsx";
import { useUploadTarget } from "./upload-target.ts";

export type ListedUpload = Pick<Outputs["files"]["preview"], "name" | "size" | "file_count" | "issues">;

export function listedKey(field: FileField, id: string): unknown[] {
  return ["listed-upload", field.uid, id];
}

export function UploadedRow({
  id,
  field,
  onRemove,
}: {
  id: string;
  field: FileField;
  onRemove: () => void;
}): ReactNode {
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
