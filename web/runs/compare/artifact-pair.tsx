import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import type { Artifact } from "../../../shared/run/run.ts";
import { tableQuery, textQuery } from "../../artifacts/artifact-queries.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { Loaded } from "../../ui/loaded.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import { LineDiff, WordDiff } from "../../versions/text-diff.tsx";
import { JsonChanges } from "./json-changes.tsx";
import { TableChanges } from "./table-changes.tsx";

/** Marking the differences in more text than this would hold the page up. */
const LARGEST_TEXT_BYTES = 300_000;
/** Pictures are compared whole, so their bytes cost little. */
const LARGEST_WITH_PICTURES = 20_000_000;

type View = "changes" | "both";

interface Pair {
  before: Artifact;
  after: Artifact;
}

interface ArtifactPairProps extends Pair {
  heading: string;
  titles: [before: string, after: string];
  opensOn: View;
  className?: string;
}

/** Two artifacts, side by side or as what differs between them. */
export function ArtifactPair({ heading, titles, opensOn, className, before, after }: ArtifactPairProps): ReactNode {
  const [chosen, setChosen] = useState(opensOn);
  const { format } = after;
  const largest = format === "markdown" || format === "html" ? LARGEST_WITH_PICTURES : LARGEST_TEXT_BYTES;
  const isSmallText = format !== "image" && format !== "file" && Math.max(before.size, after.size) <= largest;
  const canDiff = before.format === format && (format === "csv" || isSmallText);
  const view = canDiff ? chosen : "both";
  return (
    <Tabs<View>
      label={`Views of ${heading}`}
      heading={<h3 className="font-semibold">{heading}</h3>}
      tabs={[
        { value: "both", label: "Side by side" },
        ...(canDiff ? [{ value: "changes", label: "Differences" } as const] : []),
      ]}
      value={view}
      onChange={setChosen}
      className={className}
    >
      {view === "both" ? (
        <div className="grid min-h-0 flex-1 grid-cols-1 max-md:flex-none max-md:divide-y max-md:*:max-h-110 md:auto-rows-fr md:grid-cols-2 md:divide-x">
          <ArtifactView title={titles[0]} artifact={before} />
          <ArtifactView title={titles[1]} artifact={after} />
        </div>
      ) : format === "csv" ? (
        <Tables before={before} after={after} />
      ) : (
        <Texts before={before} after={after} />
      )}
    </Tabs>
  );
}

function Tables(pair: Pair): ReactNode {
  const [first, second] = [useQuery(tableQuery(pair.before)), useQuery(tableQuery(pair.after))];
  return (
    <Loaded query={first}>
      {(before) => <Loaded query={second}>{(after) => <TableChanges before={before} after={after} />}</Loaded>}
    </Loaded>
  );
}

function Texts(pair: Pair): ReactNode {
  const [first, second] = [useQuery(textQuery(pair.before)), useQuery(textQuery(pair.after))];
  const { format } = pair.after;
  const Diff = format === "markdown" ? WordDiff : format === "json" ? JsonChanges : LineDiff;
  return (
    <Loaded query={first}>
      {(before) => (
        <Loaded query={second}>
          {(after) =>
            before === after ? (
              <p className="p-6 text-center text-muted">The two are the same.</p>
            ) : [before, after].some((text) => withPicturesNamed(text).length > LARGEST_TEXT_BYTES) ? (
              <p className="p-6 text-center text-muted">These are too long to mark. Read them side by side.</p>
            ) : (
              <Diff before={before} after={after} />
            )
          }
        </Loaded>
      )}
    </Loaded>
  );
}
