import type { ReactNode } from "react";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { StageIcon } from "../../kinds/stage-icon.tsx";

interface StageListProps {
  stages: Iterable<Stage>;
  onPick: (uid: string) => void;
  className: string;
}

/** Stages by name, each a button. */
export function StageList({ stages, onPick, className }: StageListProps): ReactNode {
  return (
    <ul className={className}>
      {[...stages].map((stage) => (
        <li key={stage.uid}>
          <button
            type="button"
            onClick={() => onPick(stage.uid)}
            className="flex h-8 w-full items-center gap-2 rounded-md px-2 hover:bg-fill"
          >
            <StageIcon kind={stage.stage_type} size="sm" />
            <span className="truncate">{stageName(stage)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
