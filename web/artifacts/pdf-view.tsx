import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, FileX } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Artifact } from "../../shared/run/run.ts";
import { EmptyState } from "../ui/empty-state.tsx";
import { IconButton } from "../ui/icon-button.tsx";
import { Loaded } from "../ui/loading.tsx";
import { pageQuery } from "./artifact-queries.ts";
import { ImageView } from "./image-view.tsx";

/** One page at a time, as the server draws it. */
export function PdfView({ artifact }: { artifact: Artifact }): ReactNode {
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
