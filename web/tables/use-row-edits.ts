import { useEffect, useRef, useState } from "react";
import { toast } from "sonner";
import type { RowEdit } from "../../shared/stored-tables/changes.ts";
import type { StoredTableReply } from "../../shared/stored-tables/stored-table.ts";
import { isUnreachable, messageOf } from "../api/refusal.ts";
import { useTRPCClient } from "../api/trpc.ts";
import type { GridRow } from "./use-row-pages.ts";
import { useRefreshTables } from "./use-table.ts";

export interface RowEdits {
  /** Resolves to whether it was saved. If not, a toast has said why. */
  save(edit: Partial<RowEdit>): Promise<boolean>;
  undo(): void;
  redo(): void;
  canUndo: boolean;
  canRedo: boolean;
  isSaving: boolean;
  /** With the edits that the server has not yet shown back. */
  cellsOf(row: GridRow): string[];
}

const MOST_UNDONE = 100;

/** Edits go to the server one at a time, in the order made. It answers each with the edit that takes it back. */
export function useRowEdits({ id, revision }: StoredTableReply): RowEdits {
  const client = useTRPCClient();
  const refresh = useRefreshTables();
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  const [stacks] = useState<Record<"undo" | "redo", RowEdit[]>>({ undo: [], redo: [] });
  const [pending, setPending] = useState<Partial<RowEdit>[]>([]);
  const [unsent, setUnsent] = useState(0);
  const isSaving = unsent > 0;

  useEffect(() => {
    if (!isSaving) return undefined;
    const warn = (event: Event): void => event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, [isSaving]);

  async function inTurn(work: () => Promise<void>): Promise<boolean> {
    setUnsent((count) => count + 1);
    const turn = queue.current.then(work).then(
      () => true,
      (error: unknown) => {
        toast.error("Not saved", { description: messageOf(error) });
        return false;
      },
    );
    queue.current = turn;
    const isSaved = await turn;
    setUnsent((count) => count - 1);
    return isSaved;
  }

  const send = (edit: Partial<RowEdit>): Promise<RowEdit> => client.storedTables.edit.mutate({ id, revision, ...edit });

  function step(from: RowEdit[], to: RowEdit[]): void {
    void inTurn(async () => {
      const edit = from.pop();
      try {
        if (edit) to.push(await send(edit));
      } catch (error) {
        // One that was refused would be again, and would bar the way to those before it.
        if (edit && isUnreachable(error)) from.push(edit);
        throw error;
      }
    }).then(refresh);
  }

  return {
    async save(edit): Promise<boolean> {
      setPending((edits) => [...edits, edit]);
      const isSaved = await inTurn(async () => {
        if (stacks.undo.push(await send(edit)) > MOST_UNDONE) stacks.undo.shift();
        stacks.redo.length = 0;
      });
      const settle = (): void => setPending((edits) => edits.filter((other) => other !== edit));
      if (!isSaved) settle();
      void refresh().then(settle);
      return isSaved;
    },
    undo: () => step(stacks.undo, stacks.redo),
    redo: () => step(stacks.redo, stacks.undo),
    canUndo: stacks.undo.length > 0,
    canRedo: stacks.redo.length > 0,
    isSaving,
    cellsOf: (row) =>
      pending.reduce((cells, { change = [] }) => {
        const own = change.find((each) => each.id === row.id);
        return own ? cells.map((cell, at) => own.cells[at] ?? cell) : cells;
      }, row.cells),
  };
}
