import { clsx } from "clsx";
import { type ReactNode, useState } from "react";
import type { Stage } from "../../../shared/app/stage.ts";
import { stageName } from "../../../shared/app/stage.ts";
import { routesOf } from "../../../shared/kinds/registry.ts";
import { type StageStatus, UNMET_WORDS, type Unmet, worstUnmet } from "../../../shared/run/run.ts";
import { type IterationView, stageView } from "../../../shared/run/run-view.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Input } from "../../ui/input.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Select } from "../../ui/select.tsx";
import type { Tone } from "../../ui/tone.ts";
import type { Level } from "../iterations.ts";
import { STAGE_STATUS_WORDS } from "../run-status.tsx";

type ItemStatus = StageStatus | "unmet";

export interface GroupItem {
  number: number;
  label: string;
  status: ItemStatus;
  /** The stage at which it failed, waits or works. */
  at?: Stage;
  unmet?: Unmet;
  error?: string;
}

/** Those that need a look come first. */
const TONES = new Map<ItemStatus, Tone>([
  ["failed", "danger"],
  ["unmet", "warning"],
  ["waiting", "warning"],
  ["running", "info"],
  ["cancelled", "neutral"],
  ["completed", "success"],
  ["reused", "neutral"],
  ["pending", "neutral"],
]);

export function describeStatus({ status, unmet = "condition" }: Pick<GroupItem, "status" | "unmet">): string {
  return status === "unmet" ? `Completed, ${UNMET_WORDS[unmet]}` : STAGE_STATUS_WORDS[status];
}

/** How far each item of a group has got. */
export function itemsOf({ frame, outer, iterations }: Level): GroupItem[] {
  const { log, trace } = stageView(outer, frame.owner.id);
  const stages = [...frame.stages];
  const labels = new Map(trace.filter((line) => line.kind === "item_began").map(({ item, label }) => [item, label]));
  const ends = new Map(trace.filter((line) => line.kind === "item_ended").map((line) => [line.item, line]));
  const isDone = log?.status === "completed" || log?.status === "reused";
  const isOver = log?.status !== "running" && log?.status !== "waiting";
  return Array.from({ length: log?.items?.total ?? 0 }, (_, number): GroupItem => {
    const [item, end] = [iterations[number], ends.get(number)];
    const label = labels.get(number) ?? end?.label ?? "";
    const find = (status: StageStatus): Stage | undefined =>
      item && stages.find(({ id }) => stageView(item, id).log?.status === status);
    const failed = find("failed");
    if (end?.error) return { number, label, status: "failed", at: failed, error: end.error.message };
    const unmet = item && worstUnmet(...stages.map(({ id }) => stageView(item, id).log?.unmet));
    if (end) return { number, label, status: unmet ? "unmet" : "completed", unmet };
    // An item that a re-run brought along finished has no end of its own.
    if (isDone || (item && !labels.has(number) && find("reused"))) return { number, label, status: "reused" };
    if (!item) return { number, label, status: "pending" };
    const waiting = find("waiting");
    const status = isOver ? "cancelled" : waiting ? "waiting" : "running";
    return { number, label, status, at: waiting ?? find("running") };
  });
}

const PAGE = 50;
const ALL = "all";

interface ItemListProps {
  level: Level;
  /** "Row", "File". */
  noun: string;
  onPick: (item: GroupItem) => void;
}

/** A group's items, to find one by what has become of it or by its name. */
export function ItemList({ level, noun, onPick }: ItemListProps): ReactNode {
  const [shown, setShown] = useState<ItemStatus | typeof ALL>(ALL);
  const [search, setSearch] = useState("");
  const [limit, setLimit] = useState(PAGE);
  const items = itemsOf(level);
  const kinds = [...TONES.keys()].map((status) => ({ status, own: items.filter((item) => item.status === status) }));
  const words = search.trim().toLowerCase();
  const listed = kinds
    .flatMap(({ status, own }) => (shown === ALL || shown === status ? own : []))
    .filter(({ number, label }) => String(number + 1) === words || label.toLowerCase().includes(words));
  const options = kinds
    .filter(({ status, own }) => own.length > 0 || status === shown)
    .map(({ status, own }) => ({
      value: status,
      label: `${describeStatus(own[0] ?? { status })} (${own.length.toLocaleString("en")})`,
    }));
  return (
    <>
      <div className="flex shrink-0 gap-2 border-b px-4 py-2">
        <Input
          type="search"
          aria-label="Find an item"
          placeholder="Name or number"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          className="min-w-0 flex-1"
        />
        <Select<ItemStatus | typeof ALL>
          aria-label="Items to list"
          value={shown}
          options={[{ value: ALL, label: `All (${items.length.toLocaleString("en")})` }, ...options]}
          onChange={setShown}
          className="max-w-1/2"
        />
      </div>
      <ul aria-label="Items">
        {listed.slice(0, limit).map((item) => (
          <li key={item.number} className="border-b">
            <button
              type="button"
              onClick={() => onPick(item)}
              className="block w-full px-4 py-2 text-left -outline-offset-2 hover:bg-subtle"
            >
              <span className="flex items-center justify-between gap-2">
                <span className="truncate font-medium">{joinFacts(`${noun} ${item.number + 1}`, item.label)}</span>
                <Badge tone={TONES.get(item.status)}>{describeStatus(item)}</Badge>
              </span>
              <span className={clsx("wrap-anywhere line-clamp-2 text-sm", item.error ? "text-danger" : "text-muted")}>
                {joinFacts(
                  item.at && `At ${stageName(item.at)}`,
                  item.error ?? describeWay(level, level.iterations[item.number]),
                )}
              </span>
            </button>
          </li>
        ))}
      </ul>
      {listed.length === 0 && <p className="p-4 text-muted">No item is like that.</p>}
      {listed.length > limit && (
        <Button variant="ghost" className="m-2 shrink-0" onClick={() => setLimit(limit + PAGE)}>
          Show more ({(listed.length - limit).toLocaleString("en")} left)
        </Button>
      )}
    </>
  );
}

/** The routes that an item took, and the round that it got to. */
function describeWay({ frame }: Level, item: IterationView | undefined): string {
  if (!item) return "";
  const facts = [...frame.stages].flatMap((stage) => {
    const { route, round = 1 } = stageView(item, stage.id).log ?? {};
    const taken = routesOf(stage).find(({ id }) => id === route);
    return [
      taken && `Route ${stageName(taken)}`,
      stage.repeat && item.frames[`${stage.id}.repeat`] && round > 1 && `round ${round}`,
    ];
  });
  return joinFacts(...facts);
}
