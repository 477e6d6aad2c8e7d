import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { useApp } from "../api/app.ts";
import type { Outputs } from "../api/trpc.ts";
import { CheckBadge } from "../examples/check-badge.tsx";
import { useCheckSummaries } from "../examples/use-check-summaries.ts";
import { Badge } from "../ui/badge.tsx";
import { Moment } from "../ui/moment.tsx";
import { type Edition, editionLabel, type Pair, type Shown, useUpstream, withEnd } from "./edition.ts";

type Version = Outputs["versions"]["list"]["items"][number];

/** The sources whose own name would not do. */
const SOURCE_WORDS: Partial<Record<Version["source"], string>> = {
  new: "created",
  editor: "canvas",
  api: "API",
  rollback: "restore",
};

interface VersionListProps {
  /** The newest first. */
  versions: readonly Version[];
  shown: Shown;
  /** Shown after the last. */
  children: ReactNode;
}

export function VersionList({ versions, shown, children }: VersionListProps): ReactNode {
  const app = useApp();
  const upstream = useUpstream();
  const summaryOf = useCheckSummaries(app.id, versions.length);
  function checksOf(edition: number | "draft"): ReactNode {
    const summary = summaryOf(edition);
    return summary && <CheckBadge summary={summary} />;
  }
  return (
    <nav
      aria-label="Versions"
      className="flex shrink-0 flex-col overflow-y-auto max-md:max-h-44 max-md:border-b md:w-59 md:border-r"
    >
      <ul>
        {upstream.isSuccess && (
          <EditionRow
            edition="upstream"
            shown={shown}
            summary={upstream.data.name}
            facts={`v${upstream.data.version} · ${upstream.data.owner.name}`}
          />
        )}
        {app.can.edit && (
          <EditionRow
            edition="draft"
            shown={shown}
            summary="Edits that are not saved yet"
            facts="Seen only by editors"
            checks={checksOf("draft")}
          />
        )}
        {versions.map(({ version, summary, author, source, created_at }, index) => (
          <EditionRow
            key={version}
            edition={version}
            shown={shown}
            badge={index === 0 && <Badge tone="success">current</Badge>}
            summary={summary}
            checks={checksOf(version)}
            facts={
              <>
                <Moment at={created_at} /> · {author.name} · {SOURCE_WORDS[source] ?? source}
              </>
            }
          />
        ))}
      </ul>
      {children}
    </nav>
  );
}

const ENDS = ["from", "to"] as const;

interface EditionRowProps {
  edition: Edition;
  shown: Shown;
  badge?: ReactNode;
  summary: string;
  facts: ReactNode;
  /** How it did in its checks. */
  checks?: ReactNode;
}

/** The row leads to what the edition changed, and its two pills make it an end of the comparison. */
function EditionRow({ edition, shown, badge, summary, facts, checks }: EditionRowProps): ReactNode {
  const label = editionLabel(edition);
  const pair: Pair = shown.kind === "pair" ? shown.pair : { from: shown.version, to: shown.version };
  const isShown = pair.from === edition || pair.to === edition;
  return (
    <li className={clsx("group relative border-b", isShown ? "bg-canvas" : "hover:bg-subtle")}>
      <Link
        from="/apps/$appId/versions"
        to="."
        search={({ view }) => ({ to: edition, view })}
        activeOptions={{ exact: true }}
        className="block px-4 py-3 -outline-offset-2"
      >
        <span className="flex items-center gap-2 font-semibold">
          {label} {badge}
        </span>{" "}
        <span title={summary} className="wrap-anywhere line-clamp-3">
          {summary}
        </span>{" "}
        <span className="wrap-anywhere block text-muted text-sm">{facts}</span>
        {checks && <span className="mt-1 flex">{checks}</span>}
      </Link>
      <div className="absolute top-2.5 right-3 flex">
        {ENDS.map((end) => {
          const isEnd = shown.kind === "pair" && pair[end] === edition;
          if (shown.kind === "version" && isShown) return null;
          return (
            <Link
              key={end}
              from="/apps/$appId/versions"
              to="."
              search={({ view }) => ({ ...(isEnd ? pair : withEnd(pair, end, edition)), view })}
              activeOptions={{ exact: true }}
              aria-label={`Compare ${end} ${label}`}
              className={clsx(
                "rounded-full border-3 border-transparent bg-clip-padding px-1.75 font-medium text-muted text-xs/4.5 -outline-offset-2",
                isEnd
                  ? "bg-line text-ink!"
                  : "opacity-0 hover:bg-line hover:text-ink group-focus-within:opacity-100 group-hover:opacity-100 pointer-coarse:opacity-100",
              )}
            >
              {end}
            </Link>
          );
        })}
      </div>
    </li>
  );
}
