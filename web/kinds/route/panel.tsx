import type { ReactNode } from "react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { Takes } from "../../editor/panels/takes.tsx";

export function RoutePanel({ stage }: { stage: StageOf<"route"> }): ReactNode {
  return <Takes stage={stage} />;
}
