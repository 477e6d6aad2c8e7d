import type { ReactNode } from "react";
import { diffDefinitions } from "../../shared/change/diff.ts";
import { Loaded } from "../ui/loading.tsx";
import { ChangeList } from "./change-list.tsx";
import { useVersion } from "./use-version.ts";

export function VersionChanges({ appId, from, to }: { appId: string; from: number; to: number }): ReactNode {
  const before = useVersion(appId, from);
  const after = useVersion(appId, to);
  return (
    <Loaded query={before}>
      {(old) => <Loaded query={after}>{(now) => <ChangeList changes={diffDefinitions(old, now)} />}</Loaded>}
    </Loaded>
  );
}
