import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import type { Effect } from "../../shared/run/run.ts";
import { Badge } from "../ui/badge.tsx";
import { Button } from "../ui/button.tsx";
import { joinFacts } from "../ui/quantities.ts";
import type { Tone } from "../ui/tone.ts";
import { describeArguments, Excerpt } from "./excerpt.tsx";
import { describePlace } from "./iterations.ts";
import { nameOfStage } from "./live-run.ts";

const PAGE = 50;

const STATUSES: Record<Effect["status"], { label: string; tone: Tone }> = {
  sent: { label: "Sent; no answer", tone: "warning" },
  succeeded: { label: "Done", tone: "success" },
  failed: { label: "Failed", tone: "danger" },
  confirmed: { label: "Confirmed by a person", tone: "success" },
  dry_run: { label: "Not sent", tone: "accent" },
};

export function EffectList({ effects, definition }: { effects: Effect[]; definition: AppDefinition }): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  return (
    <>
      <ol aria-label="Effects" className="flex flex-col gap-3">
        {effects.slice(0, limit).map((effect) => (
          <li key={effect.key} className="flex flex-col gap-1">
            <div className="flex items-center gap-2">
              <span className="font-semibold">{effect.tool}</span>
              <span className="min-w-0 flex-1 truncate text-muted text-sm">
                {joinFacts(
                  nameOfStage(definition, effect.stage_id),
                  describePlace(effect),
                  effect.inherited && "in the earlier run",
                )}
              </span>
              <Badge tone={STATUSES[effect.status].tone}>{STATUSES[effect.status].label}</Badge>
            </div>
            <Excerpt text={describeArguments(effect.arguments)} />
          </li>
        ))}
      </ol>
      {effects.length > limit && (
        <Button onClick={() => setLimit(limit + PAGE)}>Show more ({effects.length - limit} left)</Button>
      )}
    </>
  );
}
