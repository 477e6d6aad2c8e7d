import { useMutation, useQuery } from "@tanstack/react-query";
import { Eraser } from "lucide-react";
import { type ReactNode, useState } from "react";
import { keepNew } from "../../../../shared/table/operations/keep-new.ts";
import { useTRPC } from "../../../api/trpc.ts";
import { useDraftSession } from "../../../editor/draft/draft-context.ts";
import { Hint } from "../../../editor/panels/layout/block.tsx";
import { Button } from "../../../ui/button.tsx";
import { Dialog } from "../../../ui/dialog.tsx";
import { ErrorNotice } from "../../../ui/error-notice.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { formatCount } from "../../../ui/quantities.ts";
import { ColumnList } from "./controls.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

export function KeepNewEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ columns: names }, change] = useArguments(stage, keepNew);
  const hint =
    names.length === 0
      ? "With none chosen, every column is compared, so a row that has changed counts as new."
      : "If you choose others later, all rows are new again.";
  return (
    <>
      <Labelled label="Tell rows apart by" hint={hint}>
        <ColumnList
          addLabel="Add a column"
          names={names}
          columns={columns}
          onChange={(next) => change({ columns: next })}
        />
      </Labelled>
      <Memory stageUid={stage.uid} />
    </>
  );
}

function Memory({ stageUid }: { stageUid: string }): ReactNode {
  const trpc = useTRPC();
  const input = { app_id: useDraftSession().appId, stage_uid: stageUid };
  const { data, error, refetch } = useQuery(trpc.keptRows.count.queryOptions(input, { staleTime: 0 }));
  const [isAsking, setAsking] = useState(false);
  const forget = useMutation(
    trpc.keptRows.forget.mutationOptions({ onSuccess: () => refetch().then(() => setAsking(false)) }),
  );
  if (error) return <ErrorNotice error={error} />;
  if (!data) return null;
  const rows = formatCount(data.count, "row");
  return (
    <div className="flex flex-col gap-1.5">
      <div className="flex min-h-7 items-center justify-between gap-2">
        <p role="status" className="font-semibold text-sm">
          {data.count > 0 ? `It remembers ${rows}` : "It remembers no rows yet"}
        </p>
        {data.count > 0 && (
          <Button size="sm" icon={Eraser} onClick={() => setAsking(true)}>
            Forget them
          </Button>
        )}
      </div>
      <Hint>A run that fails gives its rows back. Test runs remember nothing, and the preview ignores the memory.</Hint>
      {isAsking && (
        <Dialog
          title={`Forget ${rows}?`}
          description="The next run takes every row as new, so it may send them again. This cannot be undone."
          submit={{ label: "Forget", variant: "danger", busy: forget.isPending }}
          onClose={() => setAsking(false)}
          onSubmit={() => forget.mutate(input)}
        />
      )}
    </div>
  );
}
