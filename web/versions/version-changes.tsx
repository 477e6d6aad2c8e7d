import type { ReactNode } from "react";
import { diffDefinitions } from "../../shared/change/diff.ts";
import { Loaded } from "../ui/loading.tsx";
import { ChangeList } from "./change-list.tsx";
import { ReachNotice } from "./reach-notice.tsx";
import { useVersion } from "./use-version.ts";

interface VersionChangesProps {
  appId: string;
  from: number;
  to: number;
  /** Also lists what the App would newly do outside itself. */
  withReach?: boolean;
}

export function VersionChanges({ appId, from, to, withReach }: VersionChangesProps): ReactNode {
  const before = useVersion(appId, from);
  const after = useVersion(appId, to);
  return (
    <Loaded query={before}>
      {(old) => (
        <Loaded query={after}>
          {(now) => (
            <>
              {withReach && <ReachNotice before={old} after={now} />}
              <ChangeList changes={diffDefinitions(old, now)} />
            </>
          )}
        </Loaded>
      )}
    </Loaded>
  );
}
