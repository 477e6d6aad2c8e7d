import { useLayoutEffect, useMemo, useRef, useState } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { tablesOfApp } from "../../shared/app/reach.ts";
import { startsRuns } from "../../shared/kinds/registry.ts";
import { memoize } from "../../shared/memoize.ts";
import { useAppNames } from "../api/use-all-apps.ts";
import { useTableNames } from "../api/use-usable-tables.ts";
import { type Drawing, drawScene, reuseRecords } from "./draw-scene.ts";
import type { Marks, Scene } from "./scene.ts";

/** The records of a definition's nodes and edges. Each stays the same object for as long as it says the same. */
export function useScene(definition: AppDefinition, marks: Marks, selected: ReadonlySet<string>): Scene {
  const { problems, run, pinned, visitors, wiring, aimed } = marks;
  const appNames = useChildAppNames(definition);
  const shown = useRef<Drawing>(undefined);
  const drawn = useMemo(
    () => drawScene(definition, { problems, run, pinned, visitors, wiring, aimed, appNames }, shown.current),
    [definition, problems, run, pinned, visitors, wiring, aimed, appNames],
  );
  const [nodes, edges, frames] = [useReused(drawn.nodes), useReused(drawn.edges), useReused(drawn.frames)];
  useLayoutEffect(() => {
    shown.current = { ...drawn, nodes, edges, frames };
  });
  return {
    nodes: useSelected(nodes, selected),
    edges: useSelected(edges, selected),
    frames: useSelected(frames, selected),
  };
}

export function useRecords<T extends { id: string }>(drawn: T[], selected: ReadonlySet<string>): T[] {
  return useSelected(useReused(drawn), selected);
}

function useReused<T extends { id: string }>(drawn: T[]): T[] {
  const shown = useRef<T[]>([]);
  const records = useMemo(() => reuseRecords(shown.current, drawn), [drawn]);
  useLayoutEffect(() => {
    shown.current = records;
  });
  return records;
}

function useSelected<T extends { id: string }>(records: T[], selected: ReadonlySet<string>): T[] {
  const [copy] = useState(() => ({
    selected: memoize((record: T): T => ({ ...record, selected: true })),
    unselected: memoize((record: T): T => ({ ...record, selected: false })),
  }));
  return useMemo(
    () => records.map((record) => (selected.has(record.id) ? copy.selected(record) : copy.unselected(record))),
    [records, selected, copy],
  );
}

/** The names, by id, of the Apps that the stages may run, and of the tables that they use. */
export function useChildAppNames(...definitions: AppDefinition[]): ReadonlyMap<string, string> | undefined {
  const apps = useAppNames(definitions.some(({ stages }) => stages.some(startsRuns)));
  const tables = useTableNames(definitions.some((definition) => tablesOfApp(definition).length > 0));
  return useMemo(() => (tables ? new Map([...(apps ?? []), ...tables]) : apps), [apps, tables]);
}
