import { useQuery } from "@tanstack/react-query";
import { clsx } from "clsx";
import { type ReactNode, useMemo, useState } from "react";
import { diffJson } from "../../../shared/diff-json.ts";
import { withPicturesNamed } from "../../../shared/embedded-image.ts";
import { parseJsonText, stringifyJson } from "../../../shared/json.ts";
import type { Artifact } from "../../../shared/run/run.ts";
import type { Table } from "../../../shared/table/table.ts";
import { tableQuery, textQuery } from "../../artifacts/artifact-queries.ts";
import { ArtifactView } from "../../artifacts/artifact-view.tsx";
import { columnLooks } from "../../artifacts/grid/column-looks.ts";
import { CELL_CLASSES, cellPreview, GridFrame } from "../../artifacts/grid/grid-frame.tsx";
import { ROW_HEIGHT } from "../../artifacts/grid/row-window.ts";
import { useViewport } from "../../artifacts/grid/use-viewport.ts";
import { Loaded } from "../../ui/loading.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";
import { Tabs } from "../../ui/tabs.tsx";
import { Added, LineDiff, MarkedWords, Removed, WordDiff } from "../../versions/text-diff.tsx";
import { diffTables, type RowDiff } from "./diff-tables.ts";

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

const MOST_SHOWN = 500;

/** Two JSON texts, as the keys whose values differ. */
function JsonChanges({ before, after }: { before: string; after: string }): ReactNode {
  const changes = useMemo(() => diffJson(parseJsonText(before), parseJsonText(after)), [before, after]);
  if (changes.length === 0) return <p className="p-6 text-center text-muted">Only the order of their keys differs.</p>;
  return (
    <table aria-label="Keys that differ" className="w-full table-fixed text-left font-mono text-sm">
      <caption className="border-b px-3.5 py-2 text-left font-sans text-muted">
        {formatCount(changes.length, "key differs", "keys differ")}
        {changes.length > MOST_SHOWN && `. These are the first ${MOST_SHOWN}.`}
      </caption>
      <tbody className="divide-y">
        {changes.slice(0, MOST_SHOWN).map((change) => (
          <tr key={change.path} className="*:wrap-anywhere align-top *:px-3.5 *:py-1.5">
            <th scope="row" className="w-1/4 font-medium">
              {change.path || "The value"}
            </th>
            <Value value={change.before} against={change.after} Mark={Removed} />
            <Value value={change.after} against={change.before} Mark={Added} />
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Value({ value, against, Mark }: { value: unknown; against: unknown; Mark: typeof Added }): ReactNode {
  if (value === undefined) return <td className="font-sans text-muted">absent</td>;
  return (
    <td>
      <MarkedWords text={stringifyJson(value)} against={stringifyJson(against) ?? ""} Mark={Mark} />
    </td>
  );
}

const KINDS = { removed: "text-danger", changed: "text-warning", added: "text-success" };

function kindOf({ before, after }: RowDiff): keyof typeof KINDS {
  return before && after ? "changed" : before ? "removed" : "added";
}

/** Only the rows that differ. */
function TableChanges({ before, after }: { before: Table; after: Table }): ReactNode {
  const { columns, rows, same } = useMemo(() => diffTables(before, after), [before, after]);
  const looks = useMemo(() => {
    const sample = rows.slice(0, 200).map((row) => columns.map((_, at) => textOf(row, at)));
    return columnLooks({ columns, rows: sample });
  }, [columns, rows]);
  const facts = useMemo(() => {
    const counts = Object.keys(KINDS).map((kind) => ({
      kind,
      count: rows.filter((row) => kindOf(row) === kind).length,
    }));
    return joinFacts(...counts.map(({ kind, count }) => count > 0 && `${formatCount(count, "row")} ${kind}`));
  }, [rows]);
  return (
    <>
      <p className="shrink-0 border-b px-3 py-2 text-muted text-sm">
        {joinFacts(facts, `${formatCount(same, "row")} the same`)}
      </p>
      <GridFrame
        {...useViewport(rows.length)}
        aria-label="Rows that differ"
        looks={looks}
        lead="Row"
        empty="The rows are the same."
      >
        {(position) => {
          const row = rows[position] ?? {};
          const kind = kindOf(row);
          return (
            <tr key={position} aria-rowindex={position + 2} style={{ height: ROW_HEIGHT }}>
              <td className={clsx("border-b pl-3 font-medium text-sm capitalize", KINDS[kind])}>{kind}</td>
              {looks.map((look, at) => (
                <td
                  key={look.name}
                  title={cellPreview(textOf(row, at))}
                  className={clsx(
                    CELL_CLASSES,
                    look.isNumeric && "text-right tabular-nums",
                    kind === "removed" && "text-muted line-through",
                  )}
                >
                  <Cell before={row.before?.[at]} after={row.after?.[at]} />
                </td>
              ))}
            </tr>
          );
        }}
      </GridFrame>
    </>
  );
}

function textOf({ before, after }: RowDiff, at: number): string {
  return [...new Set([before?.[at], after?.[at]])].filter(Boolean).join(" → ");
}

function Cell({ before, after }: { before?: string; after?: string }): ReactNode {
  if (before === undefined || after === undefined || before === after) return cellPreview(after ?? before ?? "");
  return (
    <>
      <Removed>{cellPreview(before)}</Removed> <Added>{cellPreview(after)}</Added>
    </>
  );
}
