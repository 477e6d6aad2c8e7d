import { useMutation } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import type { Clash, Resolution, Resolutions, Side } from "../../shared/change/clash.ts";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import { ClashCard, type SideWords } from "./clash-card.tsx";
import { clashesIn } from "./clashes.ts";

const WORDS: SideWords = {
  mine: { one: "Keep mine", all: "Keep all mine" },
  theirs: { one: "Take theirs", all: "Take all theirs" },
};

interface ClashScreenProps {
  clashes: readonly Clash[];
  mineLabel: string;
  theirsLabel: string;
  words?: SideWords;
  settleLabel?: string;
  /** If it fails with further clashes, they join those on the screen. Any other failure is shown. */
  onSettle: (resolutions: Resolutions) => Promise<unknown>;
}

/** Where a person settles a merge's clashes, each by keeping a side or by editing. Nothing is sent until all are. */
export function ClashScreen(props: ClashScreenProps): ReactNode {
  const { clashes, mineLabel, theirsLabel, words = WORDS, settleLabel = "Settle", onSettle } = props;
  const [chosen, setChosen] = useState<ReadonlyMap<string, Resolution>>(new Map());
  const [further, setFurther] = useState<readonly Clash[]>([]);
  const shown = [...new Map([...clashes, ...further].map((clash) => [clash.path, clash])).values()];
  const settled = shown.filter(({ path }) => chosen.has(path)).length;
  const settle = useMutation({
    mutationFn: () => onSettle(Object.fromEntries(chosen)),
    onError: (error) => setFurther((earlier) => [...earlier, ...clashesIn(error)]),
  });
  const latest = clashesIn(settle.error);

  function chooseAll(side: Side): void {
    const possible = shown.filter(({ barred }) => barred !== side);
    setChosen(new Map([...chosen, ...possible.map(({ path }) => [path, side] as const)]));
  }

  return (
    <div className="flex min-h-0 flex-col gap-3">
      <div className="flex min-h-0 flex-col gap-3 overflow-y-auto">
        {shown.map((clash) => (
          <ClashCard
            key={clash.path}
            clash={clash}
            words={words}
            labels={{ mine: mineLabel, theirs: theirsLabel }}
            refused={latest.find(({ path }) => path === clash.path)?.refused}
            resolution={chosen.get(clash.path)}
            onResolve={(resolution) => setChosen(new Map(chosen).set(clash.path, resolution))}
          />
        ))}
      </div>
      {latest.length === 0 && <ErrorNotice error={settle.error} />}
      {latest.some(({ path }) => !chosen.has(path)) && (
        <Notice tone="warning">
          These choices bring up more to settle, at the end of the list. Nothing is saved yet.
        </Notice>
      )}
      <div className="flex shrink-0 flex-wrap items-center gap-2">
        {shown.length > 1 && (
          <>
            <Button onClick={() => chooseAll("mine")}>{words.mine.all}</Button>
            <Button onClick={() => chooseAll("theirs")}>{words.theirs.all}</Button>
          </>
        )}
        <p className="ml-auto px-1 text-muted">
          {settled} of {shown.length} chosen
        </p>
        <Button
          variant="primary"
          disabled={settled < shown.length}
          busy={settle.isPending}
          onClick={() => settle.mutate()}
        >
          {settleLabel}
        </Button>
      </div>
    </div>
  );
}
