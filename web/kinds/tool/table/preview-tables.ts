import { useQueries } from "@tanstack/react-query";
import { useMemo } from "react";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { answersFor, defaultInput } from "../../../../shared/app/form-input.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { passedPorts, portType } from "../../../../shared/app/port-types.ts";
import { type Port, type Stage, sourcesOf } from "../../../../shared/app/stage.ts";
import { outletOf } from "../../../../shared/change/gestures/link.ts";
import { dataToolOf, ownArguments, tablePorts } from "../../../../shared/kinds/tool/data-tools.ts";
import type { Scope } from "../../../../shared/language/values.ts";
import { checkTable } from "../../../../shared/table/check-table.ts";
import { runOperation } from "../../../../shared/table/operations/operation.ts";
import { TableFault, type TypedTable } from "../../../../shared/table/operations/typed-table.ts";
import { sampleTable } from "../../../../shared/table/sample-table.ts";
import { atOnce } from "../../../../shared/table/steps.ts";
import type { Table } from "../../../../shared/table/table.ts";
import { type Outputs, useTRPC } from "../../../api/trpc.ts";
import { useVariables } from "../../../api/use-variables.ts";
import { useDraft, useDraftSession } from "../../../editor/draft/draft-context.ts";
import { usePins } from "../../../editor/trial/pins/use-pins.ts";
import { useLastResults } from "../../../editor/trial/trial-context.ts";

export interface Preview {
  inputs: (PreviewTable | undefined)[];
  result: PreviewTable | TableFault | undefined;
  scope: Scope;
  isLoading: boolean;
  error: unknown;
}

/** The tables are fetched once. Everything after that happens here, with the engine's own operations. */
export function usePreview(stage: Stage): Preview {
  const trpc = useTRPC();
  const { appId } = useDraftSession();
  const definition = useDraft((state) => state.content);
  const [pins, answers] = [usePins(), useLastResults()?.answers];
  const vars = useVariables();

  const { uids, ...sources } = useMemo(() => {
    const fields = definition.input_schema;
    const input = {
      ...defaultInput(fields, new Date().toISOString().slice(0, 10)),
      ...answersFor(fields, answers ?? []),
    };
    const known = {
      pinned: new Set(pins?.map(({ def_uid }) => def_uid)),
      scope: { values: { vars, ...input, input } },
    };
    const asked = new Set<string>();
    new PreviewTables(definition, { ...known, last: (uid) => void asked.add(uid) }).inputsOf(stage);
    return { ...known, uids: [...asked] };
  }, [definition, stage, pins, answers, vars]);

  const fetched = useQueries({ queries: uids.map((uid) => trpc.trials.table.queryOptions({ app_id: appId, uid })) });
  const stamp = fetched.map(({ dataUpdatedAt }) => dataUpdatedAt).join();
  // `uids` stands for the draft, and `stamp` for the tables
  const made = useMemo(() => {
    const tables = new PreviewTables(definition, {
      ...sources,
      last: (uid) => fetched[uids.indexOf(uid)]?.data?.table,
    });
    return { inputs: tables.inputsOf(stage), result: tables.resultOf(stage) };
  }, [uids, stamp]);
  return {
    ...made,
    scope: sources.scope,
    isLoading: fetched.some(({ isPending }) => isPending),
    error: fetched.find(({ error }) => error)?.error,
  };
}

/** The weakest first: what is made of several tables is only as real as the least real of them. */
const BASES = ["sample", "part", "pin", "run"] as const;

export interface PreviewTable extends TypedTable {
  basis: (typeof BASES)[number];
}

/** A join can multiply rows, and this runs at each keystroke. */
const MOST_ROWS = 20_000;

interface Sources {
  /** What an artifact or a file field last held, by its uid. */
  last(uid: string): Outputs["trials"]["table"]["table"] | undefined;
  pinned: ReadonlySet<string>;
  scope: Scope;
}

/** Works out what reaches a stage of a draft. Table tools on the way are applied as they are now, not as they last ran. */
class PreviewTables {
  readonly #definition: AppDefinition;
  readonly #sources: Sources;
  readonly #byPort = new Map<Port, PreviewTable | undefined>();

  constructor(definition: AppDefinition, sources: Sources) {
    this.#definition = definition;
    this.#sources = sources;
  }

  inputsOf(stage: Stage): (PreviewTable | undefined)[] {
    return tablePorts(stage, (port) => portType(this.#definition, port)).map((port) => {
      const table = port && this.#at(port);
      return table && { ...table, name: port.id };
    });
  }

  /** Undefined while a table or an argument is missing. */
  resultOf(stage: Stage): PreviewTable | TableFault | undefined {
    const operation = dataToolOf(stage)?.operation;
    const inputs = this.inputsOf(stage);
    const [input, ...others] = inputs.filter((table) => table !== undefined);
    if (!operation || stage.stage_type !== "tool" || !input || inputs.includes(undefined)) return undefined;
    const args = operation.arguments.safeParse(ownArguments(stage));
    if (!args.success || operation.gap(args.data)) return undefined;
    try {
      const { columns, rows } = atOnce(
        runOperation(operation, args.data, input, { others, scope: this.#sources.scope }),
      );
      const bases = [...inputs.map((table) => table?.basis), rows.length > MOST_ROWS && "part"];
      const declared = operation.columns(
        args.data,
        inputs.map((table) => table?.declared),
      );
      const basis = BASES.find((each) => bases.includes(each)) ?? input.basis;
      return { columns, rows: rows.slice(0, MOST_ROWS), declared, basis };
    } catch (error) {
      if (error instanceof TableFault) return error;
      throw error;
    }
  }

  #at(port: Port): PreviewTable | undefined {
    if (!this.#byPort.has(port)) {
      // Ends a cycle.
      this.#byPort.set(port, undefined);
      const columns = portType(this.#definition, port)?.columns;
      const declared = columns?.length ? columns : undefined;
      const found = this.#find(port);
      const fitted = found && checkTable(found, declared);
      const sample = declared && { ...sampleTable(declared), declared, basis: "sample" as const };
      this.#byPort.set(port, found && fitted?.ok ? { ...fitted.value, declared, basis: found.basis } : sample);
    }
    return this.#byPort.get(port);
  }

  #find(port: Port): (Table & Pick<PreviewTable, "basis">) | undefined {
    const { node = "", output } = outletOf(this.#definition, sourcesOf(port)[0] ?? "") ?? {};
    if (!output) return undefined;
    const source = graphOf(this.#definition).byUid.get(node);
    if (source && dataToolOf(source)?.operation && !this.#sources.pinned.has(output)) {
      const result = this.resultOf(source);
      return result instanceof TableFault ? undefined : result;
    }
    const passed = source && passedPorts(source).find(({ uid }) => uid === output);
    // Asked for in any case, so that the set of tables to fetch does not depend on those fetched.
    const unreviewed = passed && this.#at(passed);
    const last = this.#sources.last(output);
    if (!last) return unreviewed;
    return { ...last, basis: last.is_whole ? (last.is_pinned ? "pin" : "run") : "part" };
  }
}
