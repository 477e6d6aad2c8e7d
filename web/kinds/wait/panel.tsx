import type { ReactNode } from "react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { Takes } from "../../editor/panels/takes.tsx";

export function WaitPanel({ stage }: { stage: StageOf<"wait"> }): ReactNode {
  return <Takes stage={stage} />;
}
