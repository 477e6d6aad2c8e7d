import { clsx } from "clsx";
import { ChevronRight, Ellipsis, Plus } from "lucide-react";
import {
  type KeyboardEvent,
  type MouseEvent,
  type ReactNode,
  useDeferredValue,
  useMemo,
  useRef,
  useState,
} from "react";
import type { Json } from "../../../shared/json.ts";
import { EVENT } from "../../../shared/triggers/event-key.ts";
import { Badge } from "../../ui/badge.tsx";
import { Menu, type MenuItem } from "../../ui/menu.tsx";
import { formatCount } from "../../ui/quantities.ts";
import { SearchInput } from "../../ui/search-input.tsx";
import { countParts, glimpse, hasParts, nearestParts, type Part, partsOf } from "./event-parts.ts";

const PAGE = 50;
const SEARCHED = { parts: 20_000, characters: 2000, shown: 100 };
const LONGEST_TEXT = 20_000;

interface Row extends Part {
  id: string;
  name: string;
  level: number;
  /** It stands for the parts of the value at `path` that are not shown yet. */
  isRest?: boolean;
}

/** By a row's id: how many of its parts are shown, or of a text whether it is shown in full. */
type Unfolded = ReadonlyMap<string, number>;

const idOf = (path: string[]): string => JSON.stringify(path);

function rowsUnder(whole: Part, unfolded: Unfolded, level: number): Row[] {
  const shown = unfolded.get(idOf(whole.path)) ?? 0;
  const rows = partsOf(whole, shown).flatMap((part) => [
    { ...part, id: idOf(part.path), name: part.path.at(-1) ?? "", level },
    ...rowsUnder(part, unfolded, level + 1),
  ]);
  const left = shown > 0 ? countParts(whole.value) - shown : 0;
  const name = `Show more, of ${left.toLocaleString("en")} left`;
  return left > 0 ? [...rows, { ...whole, id: `${idOf(whole.path)}+`, name, level, isRest: true }] : rows;
}

function rowsMatching(parts: Part[], sought: string): Row[] {
  const holds = (text: string): boolean => text.slice(0, SEARCHED.characters).toLowerCase().includes(sought);
  return parts
    .filter(({ path, value }) => holds(path.slice(1).join(".")) || (!hasParts(value) && holds(String(value))))
    .slice(0, SEARCHED.shown)
    .map((part) => ({ ...part, id: idOf(part.path), name: part.path.slice(1).join("."), level: 1 }));
}

interface EventTreeProps {
  event: Json;
  /** What can be done with a part. Without it the tree is only to read, and a long text opens when it is clicked. */
  actionsFor?: (part: Part) => MenuItem[];
  /** The fields that take a part. */
  usesOf?: (part: Part) => string[];
  onNewField?: (part: Part) => void;
  className?: string;
}

/** An event, of which only what is unfolded is in the page. It takes one stop of the Tab key, and then the arrow keys. */
export function EventTree({ event, actionsFor, usesOf, onNewField, className }: EventTreeProps): ReactNode {
  const whole = useMemo(() => ({ path: [EVENT], value: event }), [event]);
  const [unfolded, setUnfolded] = useState<Unfolded>(
    () => new Map([[EVENT], [EVENT, "body"]].map((path) => [idOf(path), PAGE])),
  );
  const [typed, setTyped] = useState("");
  const sought = useDeferredValue(typed.trim().toLowerCase());
  const isSearching = sought !== "";
  const searched = useMemo(() => (isSearching ? nearestParts(whole, SEARCHED.parts) : []), [whole, isSearching]);
  const rows = useMemo(() => {
    if (isSearching) return rowsMatching(searched, sought);
    return countParts(event) > 0 ? rowsUnder(whole, unfolded, 1) : [{ ...whole, id: idOf([]), name: EVENT, level: 1 }];
  }, [isSearching, searched, sought, event, whole, unfolded]);
  const [focused, setFocused] = useState<string>();
  const [menuAt, setMenuAt] = useState<string>();
  const tree = useRef<HTMLDivElement>(null);
  const current = rows.find(({ id }) => id === focused) ?? rows[0];

  const folds = ({ value, isRest }: Row): boolean => !isSearching && !isRest && countParts(value) > 0;
  const isOpen = ({ id }: Row): boolean => Boolean(unfolded.get(id));
  const unfold = ({ path }: Row, count: number): void => setUnfolded(new Map(unfolded).set(idOf(path), count));
  const toggle = (row: Row): void => unfold(row, isOpen(row) ? 0 : PAGE);

  function focus(index: number): void {
    const element = tree.current?.children[index];
    if (element instanceof HTMLElement) element.focus();
  }

  function press(row: Row, prefersMenu: boolean): void {
    if (row.isRest) {
      focus(rows.indexOf(row) - 1);
      unfold(row, (unfolded.get(idOf(row.path)) ?? 0) + PAGE);
    } else if (actionsFor && (prefersMenu || !folds(row))) setMenuAt(row.id);
    else toggle(row);
  }

  function onKeyDown(event: KeyboardEvent, row: Row, index: number): void {
    // The keys of a row's menu reach it through the portal.
    if (event.target !== event.currentTarget) return;
    const parent = (): number => rows.findLastIndex(({ level }, at) => at < index && level < row.level);
    const moves: Record<string, () => void> = {
      ArrowDown: () => focus(index + 1),
      ArrowUp: () => focus(index - 1),
      Home: () => focus(0),
      End: () => focus(rows.length - 1),
      ArrowRight: () => folds(row) && (isOpen(row) ? focus(index + 1) : toggle(row)),
      ArrowLeft: () => (folds(row) && isOpen(row) ? toggle(row) : focus(parent())),
      Enter: () => press(row, true),
      " ": () => press(row, true),
    };
    if (!Object.hasOwn(moves, event.key)) return;
    event.preventDefault();
    moves[event.key]?.();
  }

  function onClick({ target, currentTarget }: MouseEvent, row: Row): void {
    if (!(target instanceof Element) || !currentTarget.contains(target) || target.closest("button")) return;
    if (actionsFor || getSelection()?.isCollapsed !== false) press(row, false);
  }

  function closeMenu(index: number): void {
    setMenuAt(undefined);
    focus(index);
  }

  return (
    <div className="flex min-w-0 flex-col gap-1.5">
      <SearchInput label="Find a name or a value" value={typed} onChange={({ target }) => setTyped(target.value)} />
      <div
        ref={tree}
        role="tree"
        aria-label="The event’s values"
        hidden={rows.length === 0}
        className={clsx("overflow-y-auto rounded-md border bg-subtle p-1", className)}
      >
        {rows.map((row, index) => (
          <div
            key={row.id}
            role="treeitem"
            aria-level={row.level}
            aria-expanded={folds(row) ? isOpen(row) : undefined}
            aria-selected={row.id === menuAt}
            aria-haspopup={actionsFor && !row.isRest ? "menu" : undefined}
            tabIndex={row === current ? 0 : -1}
            onFocus={() => setFocused(row.id)}
            onClick={(click) => onClick(click, row)}
            onKeyDown={(pressed) => onKeyDown(pressed, row, index)}
            style={{ paddingLeft: Math.min(row.level - 1, 8) * 12 }}
            className="group relative flex min-h-6.5 cursor-pointer items-start gap-1.5 rounded-sm pr-1 text-sm leading-6.5 -outline-offset-2 hover:bg-fill aria-selected:bg-fill"
          >
            <ChevronRight
              size={13}
              className={clsx("mt-1.5 -mr-1 text-muted", !folds(row) && "invisible", isOpen(row) && "rotate-90")}
            />
            {row.isRest ? (
              <span className="link">{row.name}</span>
            ) : (
              <RowText row={row} isWhole={!actionsFor && isOpen(row)} uses={usesOf?.(row) ?? []} />
            )}
            {actionsFor && !row.isRest && (
              <span aria-hidden className="hidden shrink-0 self-center group-focus-within:flex group-hover:flex">
                {folds(row) && (
                  <RowButton title="Use all of it…" onClick={() => setMenuAt(row.id)}>
                    <Ellipsis size={13} />
                  </RowButton>
                )}
                {onNewField && (
                  <RowButton title="Make a form field of it" onClick={() => onNewField(row)}>
                    <Plus size={13} />
                  </RowButton>
                )}
              </span>
            )}
            {actionsFor && row.id === menuAt && (
              <Menu
                open
                align="start"
                onOpenChange={() => closeMenu(index)}
                items={actionsFor(row)}
                trigger={
                  <button
                    type="button"
                    tabIndex={-1}
                    aria-label={`Use ${row.name}`}
                    className="absolute bottom-0 left-1/4 size-0"
                  />
                }
              />
            )}
          </div>
        ))}
      </div>
      {isSearching && (
        <p role="status" className="text-muted text-sm">
          {rows.length === 0
            ? "Nothing matches."
            : rows.length === SEARCHED.shown
              ? "Type more to find the rest."
              : `${formatCount(rows.length, "match", "matches")}.`}
          {searched.length === SEARCHED.parts &&
            ` Only the first ${formatCount(SEARCHED.parts, "value")} were searched.`}
        </p>
      )}
    </div>
  );
}

function RowText({ row: { name, value }, isWhole, uses }: { row: Row; isWhole: boolean; uses: string[] }): ReactNode {
  const text = isWhole && typeof value === "string" && value.trim() ? value : undefined;
  const cut =
    text && text.length > LONGEST_TEXT ? `… and ${formatCount(text.length - LONGEST_TEXT, "more character")}` : "";
  const isPlain = !hasParts(value) && value !== null && value !== "";
  return (
    <>
      <bdi className="max-w-3/5 shrink-0 truncate font-mono text-muted text-xs leading-6.5">{glimpse(name)}</bdi>{" "}
      <bdi
        className={clsx(
          "min-w-0 flex-1 text-left",
          text ? "wrap-anywhere whitespace-pre-wrap py-1 leading-4.5" : "truncate",
          !isPlain && "text-muted italic",
        )}
      >
        {text ? text.slice(0, LONGEST_TEXT) + cut : glimpse(value)}
      </bdi>{" "}
      {uses.length > 0 && (
        <Badge tone="accent" className="max-w-28 self-center">
          <span className="truncate">
            <span className="sr-only">fills </span>
            {uses.join(", ")}
          </span>
        </Badge>
      )}
    </>
  );
}

/** A shortcut for the mouse. The row's menu does the same. */
function RowButton(props: { title: string; onClick: () => void; children: ReactNode }): ReactNode {
  return (
    <button
      type="button"
      tabIndex={-1}
      className="flex size-6 items-center justify-center rounded-sm text-muted hover:bg-line-strong hover:text-ink"
      {...props}
    />
  );
}
