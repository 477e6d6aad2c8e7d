import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { DEPENDENT_KINDS, KINDS_IN_ORDER, type ShownDependent } from "../../../shared/team/dependent.ts";
import { Badge } from "../../ui/badge.tsx";
import type { Tone } from "../../ui/tone.ts";

const FATES: Record<ShownDependent["fate"], { label: string; tone: Tone }> = {
  passes: { label: "Handed over", tone: "success" },
  stays: { label: "Goes on", tone: "neutral" },
  paused: { label: "Paused", tone: "warning" },
  fails: { label: "Will fail", tone: "danger" },
  ends: { label: "Ends", tone: "danger" },
};

/** By kind. With `linked`, each name opens its page. */
export function DependentList({ items, linked }: { items: ShownDependent[]; linked?: boolean }): ReactNode {
  return KINDS_IN_ORDER.map((kind) => {
    const own = items.filter((item) => item.kind === kind);
    const { heading } = DEPENDENT_KINDS[kind];
    return (
      own.length > 0 && (
        <section key={kind}>
          <h3 className="mb-1.5 font-medium text-muted text-sm">{heading}</h3>
          <ul aria-label={heading} className="divide-y rounded-lg border">
            {own.map((item, index) => (
              <Row key={index} item={item} linked={linked} />
            ))}
          </ul>
        </section>
      )
    );
  });
}

function Row({ item, linked }: { item: ShownDependent; linked?: boolean }): ReactNode {
  const { name, app_name, fate, note, path, count } = item;
  const url = linked && path ? new URL(path, location.origin) : undefined;
  return (
    <li className="flex items-start gap-3 px-3.5 py-2">
      <div className="wrap-anywhere min-w-0 flex-1">
        <p>
          {name === null ? (
            <span>{describeUnnamed(item)}</span>
          ) : url ? (
            <Link to={url.pathname} search={Object.fromEntries(url.searchParams)} className="link font-medium">
              {name}
            </Link>
          ) : (
            <bdi className="font-medium">{name}</bdi>
          )}
          {app_name && <span className="text-muted"> in {app_name}</span>}
          {name !== null && (count > 1 || item.kind === "run") && (
            <span className="text-muted"> ({count.toLocaleString("en")})</span>
          )}
        </p>
        {note && <p className="text-muted text-sm">{note}</p>}
      </div>
      <Badge tone={FATES[fate].tone} className="mt-0.5">
        {FATES[fate].label}
      </Badge>
    </li>
  );
}

function describeUnnamed({ kind, count }: ShownDependent): string {
  const number = count.toLocaleString("en");
  if (kind === "app" || kind === "table") return `${number} that ${count === 1 ? "is" : "are"} private or archived`;
  return `${number} in ${count === 1 ? "an App" : "Apps"} that you cannot see`;
}
