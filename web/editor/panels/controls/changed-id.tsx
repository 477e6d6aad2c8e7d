import type { ReactNode } from "react";
import { savedIds } from "../../../../shared/change/rename.ts";
import { Chip } from "../../../ui/badge.tsx";
import { Notice } from "../../../ui/notice.tsx";
import { useDraft } from "../../draft/draft-context.ts";

/** An id that was changed by hand since the last version, which is the one that callers know. */
export function ChangedId({ part }: { part: { uid: string; id: string } }): ReactNode {
  const saved = useDraft(({ base }) => savedIds(base).get(part.uid));
  if (saved === undefined || saved === part.id) return null;
  return (
    <Notice tone="warning">
      Programs and other Apps that call this App know this as <Chip>{saved}</Chip>. Once you save, they must use{" "}
      <Chip>{part.id}</Chip>.
    </Notice>
  );
}
