import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect, useState } from "react";
import { useTRPCClient } from "../../api/trpc.ts";
import { ChecksLine } from "../../examples/checks-line.tsx";
import { GapNotices } from "../../share/gap-notices.tsx";
import { BreakageNotice } from "../../versions/breakage-notice.tsx";
import { useDraft, useDraftSession } from "./draft-context.ts";

/** How the draft did in its checks, beside the version that it would replace. Nothing for an App with no examples. */
export function DraftChecks({ canRun, onLeave }: { canRun: boolean; onLeave: () => void }): ReactNode {
  const { actions } = useDraftSession();
  const version = useDraft((draft) => draft.baseVersion);
  const content = useDraft((draft) => draft.content);
  // The server judges by its own copy of the draft, so it is asked only once it has every edit.
  const [sent, setSent] = useState<typeof content>();
  useEffect(() => {
    actions.flush().then(
      () => setSent(content),
      () => undefined,
    );
  }, [actions, content]);
  return <ChecksLine edition="draft" from={version} enabled={sent === content} canRun={canRun} onLeave={onLeave} />;
}

/** Warns of what could not run the draft. */
export function BrokenBySaving(): ReactNode {
  const { appId, actions } = useDraftSession();
  const client = useTRPCClient();
  const { data: warnings = [] } = useQuery({
    queryKey: ["broken-by-saving", appId],
    gcTime: 0,
    async queryFn() {
      await actions.flush();
      return client.versions.breaks.query({ id: appId });
    },
  });
  return <BreakageNotice action="Saving" breaks={warnings} />;
}

/** Warns of what the draft uses that some of the App's runners may not. */
export function DraftGaps(): ReactNode {
  return <GapNotices problems={useDraft((draft) => draft.problems)} about="others" />;
}
