import { isExactNumber, isRecord } from "../../../../shared/json.ts";
import { writeTemplatePath } from "../../../../shared/language/template.ts";
import { isEmpty, valueWithin } from "../../../../shared/language/values.ts";
import { inOneLine } from "../../../../shared/run/run-title.ts";
import type { FoundList } from "../../../../shared/triggers/poll.ts";
import { lookFailure } from "./look-failure.ts";
import { listsIn, withParsedBody } from "./polled-list.ts";
import { callPolledTool, type PollCall, requirePolledTool } from "./polled-tool.ts";

const MOST = { lists: 50, fields: 100, depth: 3 };

/** The lists on a poll's first page, and what their items could be known by, for a person to choose from. */
export async function findLists(call: PollCall): Promise<FoundList[]> {
  const outcome = await callPolledTool(call, await requirePolledTool(call.services, call.owner, call.config), {});
  if (outcome.status !== "ok") throw lookFailure(outcome);
  const result = withParsedBody(outcome.value);
  return listsIn(result, [])
    .slice(0, MOST.lists)
    .map((path) => {
      const items: unknown[] = [valueWithin(result, path)].flat();
      return {
        path: writeTemplatePath(path),
        count: items.length,
        fields: fieldsOf(items[0], []).slice(0, MOST.fields),
      };
    });
}

function fieldsOf(value: unknown, path: string[]): FoundList["fields"] {
  if (isRecord(value) && path.length < MOST.depth) {
    return Object.entries(value)
      .slice(0, MOST.fields)
      .flatMap(([name, inner]) => fieldsOf(inner, [...path, name]));
  }
  const isKey = typeof value === "string" || typeof value === "number" || isExactNumber(value);
  if (!isKey || path.length === 0 || isEmpty(value)) return [];
  return [{ path: writeTemplatePath(path), example: inOneLine(String(value), 30) }];
}
