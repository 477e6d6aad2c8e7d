import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import type { Artifact } from "../../shared/run/run.ts";
import { ShareArtifactButton } from "../share/share-button.tsx";
import { FormatTag } from "../ui/badge.tsx";
import { formatBytes, formatCount, joinFacts } from "../ui/quantities.ts";
import { ArtifactBody } from "./artifact-body.tsx";
import { artifactUrl, fetchText } from "./artifact-queries.ts";
import { CopyButton } from "./copy-button.tsx";
import { DownloadButton } from "./download-button.tsx";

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
  /** It is what its page is about, so Ctrl+F searches it if it is a table. */
  isMain?: boolean;
}

export function ArtifactView({ artifact, title, className, action, note, isMain }: ArtifactViewProps): ReactNode {
  const { name, format, rows, size } = artifact;
  const [isFiltered, setFiltered] = useState(false);
  return (
    <section aria-label={title ?? name} className={clsx("flex min-h-0 min-w-0 flex-col", className)}>
      <header className="flex shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-b py-1.5 pr-2 pl-3">
        <div className="flex min-w-0 flex-auto items-baseline gap-x-2">
          <span title={title ?? name} className="truncate font-semibold">
            {title ?? name}
          </span>
          <FormatTag format={format} />
          <span className="shrink-0 text-muted text-sm">
            {joinFacts(rows !== null && formatCount(rows, "row"), formatBytes(size))}
          </span>
        </div>
        <div className="ml-auto flex flex-wrap items-center justify-end gap-2">
          {action}
          <CopyArtifact artifact={artifact} isFiltered={isFiltered} />
          {!("url" in artifact) && <ShareArtifactButton artifact={artifact} />}
          <DownloadButton artifact={artifact} isFiltered={isFiltered} />
        </div>
      </header>
      {note}
      <ArtifactBody key={artifact.id} artifact={artifact} isMain={isMain} onFiltered={setFiltered} />
    </section>
  );
}

/** A clipboard takes pictures only as PNG. */
async function imageAsPng(url: string): Promise<Blob> {
  const image = Object.assign(new Image(), { src: url });
  await image.decode();
  const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight);
  canvas.getContext("2d")?.drawImage(image, 0, 0);
  return canvas.convertToBlob();
}

function CopyArtifact({ artifact, isFiltered }: { artifact: Artifact; isFiltered: boolean }): ReactNode {
  const { name, format } = artifact;
  if (format === "file") return null;
  return format === "image" ? (
    <CopyButton label="Copy" name={name} type="image/png" read={() => imageAsPng(artifactUrl(artifact))} />
  ) : (
    <CopyButton
      label={isFiltered ? "Copy all rows" : "Copy"}
      name={isFiltered ? `all rows of ${name}` : name}
      read={() => fetchText(artifact)}
    />
  );
}
