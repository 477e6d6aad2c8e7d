import { User, Users } from "lucide-react";
import type { ReactNode } from "react";
import type { BelongsTo } from "../../shared/team/automation.ts";
import { Badge } from "../ui/badge.tsx";

export function BelongsBadge({ to }: { to: BelongsTo }): ReactNode {
  return to === "app" ? <Badge icon={Users}>The App’s</Badge> : <Badge icon={User}>Only yours</Badge>;
}
