import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, File, FileX } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Artifact } from "../../shared/run/run.ts";
import { EmptyState } from "../ui/empty-state.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { artifactUrl, pageQuery, tableQuery, textQuery } from "./artifact-queries.ts";
import { DownloadButton } from "./download-button.tsx";
import { TableGrid, type TableGridProps } from "./grid/table-grid.tsx";
import { ImageView } from "./image-view.tsx";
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
