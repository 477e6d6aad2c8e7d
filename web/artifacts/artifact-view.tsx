import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Artifact } from "../../shared/run/run.ts";
import { ShareArtifactButton } from "../share/share-button.tsx";
import { FormatTag } from "../ui/format-tag.tsx";
import { formatBytes, formatCount, joinFacts } from "../ui/quantities.ts";
import { ArtifactBody } from "./artifact-body.tsx";
import { artifactUrl, fetchText } from "./artifact-queries.ts";
import { CopyButton } from "./copy-button.tsx";
import { DownloadButton } from "./download-button.tsx";
import { imageAsPng } from "./image-as-png.ts";

interface ArtifactViewProps {
  artifact: Artifact;
  /** Its file name, when there is none. */
  title?: string;
  /** The content scrolls within whatever height this gives it. */
  className?: string;
  /** A further button for its header. */
  action?: ReactNode;
  /** Goes between its header and its content. */
  note?: ReactNode;
}

export function ArtifactView({ artifact, title, className, action, note }: ArtifactViewProps): ReactNode {
  const { name, format, rows, size } = artifact;
  return (
    <section aria-label={title ?? name} className={clsx("flex min-h-0 min-w-0 flex-col", className)}>
      <header className="flex shrink-0 items-center gap-2 border-b py-1.5 pr-2 pl-3">
        <div className="flex min-w-0 flex-1 flex-wrap items-baseline gap-x-2">
          <span className="truncate font-semibold">{title ?? name}</span>
          <FormatTag format={format} />
          <span className="text-muted text-sm">
            {joinFacts(rows !== null && formatCount(rows, "row"), formatBytes(size))}
          </span>
        </div>
        {action}
        <CopyArtifact artifact={artifact} />
        {!("url" in artifact) && <ShareArtifactButton artifact={artifact} />}
        <DownloadButton artifact={artifact} />
      </header>
      {note}
      <ArtifactBody key={artifact.id} artifact={artifact} />
    </section>
  );
}

function CopyArtifact({ artifact }: { artifact: Artifact }): ReactNode {
  const { name, format } = artifact;
  if (format === "file") return null;
  return format === "image" ? (
    <CopyButton label="Copy" name={name} type="image/png" read={() => imageAsPng(artifactUrl(artifact))} />
  ) : (
    <CopyButton label="Copy" name={name} read={() => fetchText(artifact)} />
  );
}
