import { Blocks, Eye, Globe, type LucideIcon, PenLine, UserCheck, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import type { Grant } from "../../shared/connects/readiness.ts";
import { Badge } from "../ui/badge.tsx";

/** A group with no `none` is left out when it is empty. */
const GROUPS: { kind: Grant["kind"]; title: string; icon: LucideIcon; none?: string }[] = [
  { kind: "read", title: "Reads", icon: Eye, none: "Nothing" },
  { kind: "write", title: "Writes", icon: PenLine, none: "Nothing" },
  { kind: "host", title: "Other hosts", icon: Globe, none: "None" },
  { kind: "skill", title: "Skills", icon: Wrench },
  { kind: "app", title: "Child Apps", icon: Blocks, none: "None" },
  { kind: "reviewer", title: "Reviewers", icon: UserCheck, none: "Nobody but" },
];

/** A write needs no connect, so “Nothing” would be untrue beside a host or a skill that takes one. */
function describeSending(grants: Grant[]): string | undefined {
  const sendsTo = (kind: Grant["kind"]): boolean => grants.some((grant) => grant.kind === kind && grant.sends);
  const ways = [sendsTo("host") && "to the hosts", sendsTo("skill") && "through the skills"].filter(Boolean);
  return ways.length > 0 ? `Can send what it reads ${ways.join(" and ")} below` : undefined;
}

interface ReachListProps {
  grants: (Grant & { is_new?: boolean })[];
  marksNew?: boolean;
  /** Who reviews where no reviewer is named. */
  runner?: string;
}

/** All that an App may do, by kind. */
export function ReachList({ grants, marksNew, runner = "its runner or its editors" }: ReachListProps): ReactNode {
  return (
    <dl className="shrink-0 divide-y rounded-lg border">
      {GROUPS.map(({ kind, title, icon: Icon, none }) => {
        const own = grants.filter((grant) => grant.kind === kind);
        const sending = kind === "write" && describeSending(grants);
        if (own.length === 0 && !none) return null;
        return (
          <div key={kind} className="flex gap-3 px-3 py-2">
            <dt className="flex h-5 w-27 shrink-0 items-center gap-2 font-medium">
              <Icon size={14} className="text-muted" />
              {title}
            </dt>
            <dd className="wrap-anywhere flex min-w-0 flex-col gap-1">
              {own.length === 0 && !sending && (
                <span className="text-muted">{kind === "reviewer" ? `${none} ${runner}` : none}</span>
              )}
              {own.map(({ key, label, is_new }) => (
                <span key={key}>
                  {label} {marksNew && is_new && <Badge tone="warning">New</Badge>}
                </span>
              ))}
              {sending && <span>{sending}</span>}
            </dd>
          </div>
        );
      })}
    </dl>
  );
}
