import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, File, FileX, Scan, ZoomIn, ZoomOut } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { Artifact } from "../../shared/run/run.ts";
import { EmptyState } from "../ui/empty-state.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { artifactUrl, pageQuery, tableQuery, textQuery } from "./artifact-queries.ts";
import { DownloadButton } from "./download-button.tsx";
import { TableGrid, type TableGridProps } from "./grid/table-grid.tsx";
import { type TextFormat, TextView } from "./text-view.tsx";

type ArtifactBodyProps = { artifact: Artifact } & Pick<TableGridProps, "isMain" | "onFiltered">;

export function ArtifactBody({ artifact, ...ofTable }: ArtifactBodyProps): ReactNode {
  switch (artifact.format) {
    case "csv":
      return <StoredTable artifact={artifact} {...ofTable} />;
    case "markdown":
    case "json":
    case "html":
    case "code":
      return <StoredText artifact={artifact} format={artifact.format} />;
    case "image":
      return <StoredImage artifact={artifact} />;
    case "file":
      // Pages are drawn only for members, so not for what a link serves.
      return /\.pdf$/i.test(artifact.name) && !("url" in artifact) ? (
        <PdfView artifact={artifact} />
      ) : (
        <NoPreview artifact={artifact} />
      );
  }
}

function StoredTable({ artifact, ...ofTable }: ArtifactBodyProps): ReactNode {
  return (
    <Loaded query={useQuery(tableQuery(artifact))}>
      {(table) => <TableGrid table={table} name={artifact.name} {...ofTable} />}
    </Loaded>
  );
}

function StoredText({ artifact, format }: { artifact: Artifact; format: TextFormat }): ReactNode {
  return (
    <Loaded query={useQuery(textQuery(artifact))}>
      {(text) => (
        <TextView text={text} format={format} label={artifact.name} language={artifact.name.split(".").at(-1)} />
      )}
    </Loaded>
  );
}

function StoredImage({ artifact }: { artifact: Artifact }): ReactNode {
  const [isBroken, setBroken] = useState(false);
  if (isBroken) return <NoPreview artifact={artifact} />;
  return <ImageView src={artifactUrl(artifact)} alt={artifact.name} onError={() => setBroken(true)} />;
}

function NoPreview({ artifact }: { artifact: Artifact }): ReactNode {
  return (
    <EmptyState icon={File} title={artifact.name} action={<DownloadButton artifact={artifact} size="md" />}>
      This file cannot be shown here. Download it to open it.
    </EmptyState>
  );
}

/** One page at a time, as the server draws it. */
function PdfView({ artifact }: { artifact: Artifact }): ReactNode {
  const [number, setNumber] = useState(1);
  const page = useQuery({ ...pageQuery(artifact, number), placeholderData: keepPreviousData });
  // A TypeError is a lost connection, which is worth another try.
  if (page.error && !(page.error instanceof TypeError)) {
    return (
      <EmptyState icon={FileX} title="This cannot be shown">
        {page.error.message}
      </EmptyState>
    );
  }
  return (
    <Loaded query={page}>
      {({ src, count }) => (
        <ImageView fit="width" src={src} alt={`Page ${number} of ${artifact.name}`}>
          {count > 1 && (
            <>
              <IconButton
                icon={ChevronLeft}
                size="sm"
                label="Previous page"
                disabled={number === 1}
                onClick={() => setNumber(number - 1)}
              />
              <output className="text-muted text-sm tabular-nums">
                {number} of {count}
              </output>
              <IconButton
                icon={ChevronRight}
                size="sm"
                label="Next page"
                disabled={number === count}
                onClick={() => setNumber(number + 1)}
              />
            </>
          )}
        </ImageView>
      )}
    </Loaded>
  );
}

const SCALES = [0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 8];

const FITS = { frame: "m-auto max-h-[min(100%,60dvh)] min-w-16 object-contain", width: "mb-auto w-full border" };

interface ImageViewProps {
  src: string;
  alt: string;
  /** A page of text is fitted by its width, and scrolls. */
  fit?: "frame" | "width";
  onError?(): void;
  /** Controls before those that zoom. */
  children?: ReactNode;
}

function ImageView({ src, alt, fit = "frame", onError, children }: ImageViewProps): ReactNode {
  const scroller = useRef<HTMLDivElement>(null);
  const image = useRef<HTMLImageElement>(null);
  /** With none, the picture fits its frame. */
  const [scale, setScale] = useState<number>();
  const [fullWidth, setFullWidth] = useState(0);

  /** What was in the middle of the frame stays there. */
  function zoomTo(next: number | undefined): void {
    const frame = scroller.current;
    if (!frame) return;
    const across = (frame.scrollLeft + frame.clientWidth / 2) / frame.scrollWidth;
    const down = (frame.scrollTop + frame.clientHeight / 2) / frame.scrollHeight;
    flushSync(() => setScale(next));
    frame.scrollTo(
      across * frame.scrollWidth - frame.clientWidth / 2,
      down * frame.scrollHeight - frame.clientHeight / 2,
    );
  }

  function step(direction: "in" | "out"): void {
    const now = scale ?? (image.current?.clientWidth ?? 0) / fullWidth;
    const next = direction === "in" ? SCALES.find((each) => each > now) : SCALES.findLast((each) => each < now);
    if (next) zoomTo(next);
  }

  return (
    <div className="relative flex min-h-0 flex-auto bg-subtle">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div ref={scroller} tabIndex={0} className="flex min-h-28 min-w-0 flex-1 overflow-auto p-3 -outline-offset-2">
        <img
          ref={image}
          src={src}
          alt={alt}
          onLoad={({ currentTarget }) => setFullWidth(currentTarget.naturalWidth || currentTarget.clientWidth)}
          onError={onError}
          style={scale ? { width: fullWidth * scale } : undefined}
          className={scale ? "m-auto max-w-none shrink-0" : FITS[fit]}
        />
      </div>
      <div className="floating absolute right-5 bottom-5 flex items-center gap-0.5 p-0.5">
        {children}
        <IconButton icon={ZoomOut} size="sm" label="Zoom out" onClick={() => step("out")} />
        <output className="w-10 text-center text-muted text-sm">{scale ? `${scale * 100}%` : "Fit"}</output>
        <IconButton icon={ZoomIn} size="sm" label="Zoom in" onClick={() => step("in")} />
        <IconButton icon={Scan} size="sm" label="Fit to the frame" onClick={() => zoomTo(undefined)} />
      </div>
    </div>
  );
}
