import { useQuery } from "@tanstack/react-query";
import { PencilLine, Plug } from "lucide-react";
import { type ReactNode, useMemo } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { newReach } from "../../shared/change/new-reach.ts";
import { mentionsGroup, withGroupNames } from "../../shared/team/directory.ts";
import { useTRPC } from "../api/trpc.ts";
import { useAppNames } from "../api/use-all-apps.ts";
import { useDirectory } from "../api/use-directory.ts";
import { useTableNames } from "../api/use-usable-tables.ts";
import { Badge } from "../ui/badge.tsx";
import { Notice } from "../ui/notice.tsx";

const MARKS = {
  connect: (
    <Badge tone="info" icon={Plug}>
      New connect
    </Badge>
  ),
  write: (
    <Badge tone="danger" icon={PencilLine}>
      Writes
    </Badge>
  ),
};

export function ReachNotice({ before, after }: { before: AppDefinition; after: AppDefinition }): ReactNode {
  const skills = useQuery(useTRPC().workspace.capabilities.queryOptions()).data?.skills;
  const reaches = useMemo(() => newReach(before, after, skills ?? []), [before, after, skills]);
  const appNames = useAppNames(reaches.some(({ app_id }) => app_id));
  const tableNames = useTableNames(reaches.some(({ table_id }) => table_id));
  const directory = useDirectory(reaches.some(({ how }) => mentionsGroup(how))).data;
  if (reaches.length === 0) return null;
  return (
    <Notice tone="warning" title="Now reaches outside the App">
      <ul className="flex flex-col gap-0.5">
        {reaches.map(({ stage, name, how, kind, app_id = "", table_id = "" }) => (
          <li key={`${stage} ${how}`} className="wrap-anywhere">
            <span className="font-medium">{name}</span>{" "}
            {appNames?.has(app_id)
              ? `runs another App, ${appNames.get(app_id)}`
              : withGroupNames(how, directory).replace(table_id, () => tableNames?.get(table_id) ?? table_id)}
            . {kind && MARKS[kind]}
          </li>
        ))}
      </ul>
    </Notice>
  );
}
