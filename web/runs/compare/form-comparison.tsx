import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { type Field, fieldName } from "../../../shared/app/field.ts";
import { FORM } from "../../../shared/app/port-source.ts";
import { describeAnswer } from "../../../shared/run/run-title.ts";
import { useTRPC } from "../../api/trpc.ts";
import { formatBytes, formatCount, joinFacts } from "../../ui/quantities.ts";
import type { LiveRun } from "../live-run.ts";
import { pairUp } from "./pair-up.ts";
import { TextRow } from "./text-row.tsx";

export function FormComparison({ runs: [left, right] }: { runs: [LiveRun, LiveRun] }): ReactNode {
  const [ofLeft, ofRight] = [useAnswers(left), useAnswers(right)];
  const fields = pairUp(left.definition.input_schema, right.definition.input_schema);
  if (fields.length === 0) return null;
  return (
    <section aria-label="Form" className="rounded-lg border bg-surface shadow-card">
      <h2 className="border-b px-4 py-2.5 font-semibold">Form</h2>
      {fields.map(({ either, sides }) => (
        <TextRow key={either.uid} label={fieldName(either)} sides={[ofLeft(sides[0]), ofRight(sides[1])]} />
      ))}
    </section>
  );
}

function useAnswers({ id, input, files: uploaded }: LiveRun): (field: Field | undefined) => string | undefined {
  const { data: files } = useQuery(
    useTRPC().runs.artifacts.queryOptions({ id, stage_id: FORM }, { staleTime: "static" }),
  );
  return (field) => {
    const value = field && Object.hasOwn(input, field.id) ? input[field.id] : undefined;
    if (!field || value === undefined) return undefined;
    if (field.type !== "file") return describeAnswer(field, value);
    const file = files?.find(({ def_id }) => def_id === field.id);
    const ids = new Set([value].flat());
    const names = uploaded.filter((each) => ids.has(each.id)).map(({ name }) => name);
    return file
      ? joinFacts(
          names.join(", ") || file.name,
          file.rows !== null && formatCount(file.rows, "row"),
          formatBytes(file.size),
        )
      : "A file";
  };
}
