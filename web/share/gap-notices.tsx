import type { ReactNode } from "react";
import type { Problem, ShareFix } from "../../shared/app/problem.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { useShareFix } from "./use-share-fix.ts";

const ABOUT = {
  others: ["app_not_shared", "table_not_shared"],
  you: ["not_shared_with_you", "unknown_table"],
};

/** Of an App's warnings, those about an App or a table that it uses, and that some who run it may not. */
export function GapNotices({
  problems,
  about,
}: {
  problems: readonly Problem[];
  about: keyof typeof ABOUT;
}): ReactNode {
  return problems
    .filter(({ code }) => ABOUT[about].includes(code))
    .map(({ path, message, fix }) => (
      <Notice key={`${path} ${message}`} tone="warning" action={fix?.kind === "share" && <ShareFixButton fix={fix} />}>
        {message}
      </Notice>
    ));
}

export function ShareFixButton({ fix, onFixed }: { fix: ShareFix; onFixed?: () => unknown }): ReactNode {
  const share = useShareFix(onFixed);
  return (
    <Button size="sm" className="max-w-full" busy={share.isPending} onClick={() => share.mutate(fix)}>
      <span className="truncate">{fix.label}</span>
    </Button>
  );
}
