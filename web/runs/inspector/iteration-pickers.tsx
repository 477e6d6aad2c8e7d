import { ChevronLeft, ChevronRight, List, Repeat } from "lucide-react";
import type { ReactNode } from "react";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Frame } from "../../../shared/app/frames.ts";
import { itemNoun } from "../../../shared/app/port-types.ts";
import { STAGE_DEFAULTS } from "../../../shared/app/stage.ts";
import { type IterationView, stageView, type TraceLine } from "../../../shared/run/run-view.ts";
import { IconButton } from "../../ui/icon-button.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { Select, type SelectOption } from "../../ui/select.tsx";
import { type Level, withPick } from "../iterations.ts";
import { describeStatus, itemsOf } from "./group-items.tsx";
import { ItemProgress } from "./item-picker.tsx";

interface IterationPickersProps {
  definition: AppDefinition;
  levels: Level[];
  picks: string | undefined;
  onPicks: (picks: string | undefined) => void;
}

/** A row for each loop and group around a stage, to choose which round or item the canvas and the details show. */
export function IterationPickers({ definition, levels, picks, onPicks }: IterationPickersProps): ReactNode {
  return levels.map((level) => {
    const { frame } = level;
    const onPick = (number: number | undefined): void => onPicks(withPick(picks, frame, number));
    return frame.kind === "loop" ? (
      <RoundPicker key={frame.id} level={level} onPick={onPick} />
    ) : (
      <GroupItemPicker key={frame.id} level={level} noun={nounOf(definition, frame)} onPick={onPick} />
    );
  });
}

/** "Row", "File". */
export function nounOf(definition: AppDefinition, group: Frame): string {
  const [noun] = itemNoun(definition, group.owner);
  return noun.charAt(0).toUpperCase() + noun.slice(1);
}

export function endOfRound(
  loop: Frame,
  round: IterationView | undefined,
): Extract<TraceLine, { kind: "round_ended" }> | undefined {
  return round && stageView(round, loop.last.id).trace.findLast((line) => line.kind === "round_ended");
}

const NONE = -1;

interface PickerProps {
  level: Level;
  onPick: (number: number | undefined) => void;
}

function RoundPicker({ level: { frame, iterations, number, isPicked }, onPick }: PickerProps): ReactNode {
  if (number === undefined) return null;
  const latest = iterations.length - 1;
  const limit = frame.owner.repeat?.max_rounds ?? STAGE_DEFAULTS.max_rounds;
  const rounds = Array.from({ length: latest }, (_, index) => {
    const end = endOfRound(frame, iterations[index + 1]);
    const again = end?.condition ? "went again" : "changes requested";
    const outcome = end && { again, done: "ended the loop", limit: "reached the limit" }[end.next];
    return { value: index + 1, label: joinFacts(`Round ${index + 1}`, outcome) };
  });
  return (
    <Stepper
      icon={<Repeat size={14} className="text-muted" />}
      noun="Round"
      options={[{ value: NONE, label: `Latest: round ${latest} of up to ${limit}` }, ...rounds]}
      value={isPicked ? number : NONE}
      previous={number > 1 ? number - 1 : undefined}
      next={number < latest ? number + 1 : undefined}
      onPick={onPick}
    />
  );
}

/** The list offers those nearby, and the first of those that need a look. The list of items finds any other. */
const REACH = 50;

function GroupItemPicker({ level, noun, onPick }: PickerProps & { noun: string }): ReactNode {
  const { frame, outer, number } = level;
  const progress = stageView(outer, frame.owner.id).log?.items;
  if (!progress?.total) return null;
  const items = itemsOf(level);
  const offered = new Set([
    ...items.slice(Math.max(0, (number ?? 0) - REACH), (number ?? 0) + REACH),
    ...["failed", "waiting"].flatMap((wanted) => items.filter(({ status }) => status === wanted).slice(0, REACH)),
  ]);
  const options = [...offered]
    .sort((a, b) => a.number - b.number)
    .map((item) => ({
      value: item.number,
      label: joinFacts(`${noun} ${item.number + 1}`, item.label, describeStatus(item).toLowerCase()),
    }));
  const next = (number ?? NONE) + 1;
  return (
    <>
      <Stepper
        icon={<List size={14} className="text-muted" />}
        noun={noun}
        options={[{ value: NONE, label: `All ${progress.total.toLocaleString("en")}` }, ...options]}
        value={number ?? NONE}
        previous={number === undefined ? undefined : number - 1}
        next={next < progress.total ? next : undefined}
        onPick={onPick}
      />
      {number === undefined && <ItemProgress items={progress} />}
    </>
  );
}

interface StepperProps extends Pick<PickerProps, "onPick"> {
  icon: ReactNode;
  noun: string;
  options: SelectOption<number>[];
  value: number;
  previous: number | undefined;
  next: number | undefined;
}

function Stepper({ icon, noun, options, value, previous, next, onPick }: StepperProps): ReactNode {
  const pick = (number: number | undefined): void => onPick(number === NONE ? undefined : number);
  const word = noun.toLowerCase();
  return (
    <div className="flex shrink-0 items-center gap-1 border-b bg-subtle py-1.5 pr-2.5 pl-4">
      {icon}
      <Select aria-label={`${noun} to show`} value={value} options={options} onChange={pick} className="ml-1 flex-1" />
      <IconButton
        icon={ChevronLeft}
        label={`Previous ${word}`}
        disabled={previous === undefined}
        onClick={() => pick(previous)}
      />
      <IconButton icon={ChevronRight} label={`Next ${word}`} disabled={next === undefined} onClick={() => pick(next)} />
    </div>
  );
}
