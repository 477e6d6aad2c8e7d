import type { ReactNode } from "react";
import type { SkillEntry } from "../../../shared/skills/skill-entry.ts";
import { Badge } from "../../ui/badge.tsx";

export function SkillBadges({ entry: { team, personal } }: { entry: SkillEntry }): ReactNode {
  return (
    <>
      {team && <Badge tone="success">Team</Badge>}
      {personal && <Badge tone="warning">{team ? "Changes await approval" : "Awaits approval"}</Badge>}
      {(team?.secrets_lost || personal?.secrets_lost) && <Badge tone="warning">Secrets missing</Badge>}
    </>
  );
}
