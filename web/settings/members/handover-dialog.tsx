import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { describeMoment } from "../../ui/moment.tsx";
import { DependentList } from "./dependent-list.tsx";

/** What the heir's notice opens. */
export function HandoverDialog({ memberId, onClose }: { memberId: string; onClose: () => void }): ReactNode {
  const handover = useQuery(useTRPC().team.handover.queryOptions({ id: memberId }));
  const { data } = handover;
  return (
    <Dialog
      wide
      title={data ? `What you took over from ${data.member_name}` : "What you took over"}
      description={data && `As it was when they were removed, ${describeMoment(data.created_at)}.`}
      onClose={onClose}
      actions={<Button onClick={onClose}>Done</Button>}
    >
      <Loaded query={handover}>{({ items }) => <DependentList items={items} linked />}</Loaded>
    </Dialog>
  );
}
