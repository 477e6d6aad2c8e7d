import type { FormInput } from "../../../shared/app/field.ts";
import type { Json } from "../../../shared/json.ts";
import type { Scope } from "../../../shared/language/values.ts";
import { isEmpty, markEmpty } from "../../../shared/language/values.ts";
import {
  type Content,
  type ContentValue,
  contentToText,
  contentToValue,
  encodeContent,
} from "../../platform/content/index.ts";
import type { StageRow } from "../tables.ts";
import type { FlowValues, PortValue } from "./context.ts";

/**
 * What a stage's templates and conditions see. A port is converted only if one of them names it. Their clock stands at
 * `startedAt`, so that they come out the same when the stage is resumed.
 */
export function stageScope(
  input: FormInput,
  ports: Record<string, PortValue>,
  stages: StageRow[],
  startedAt?: Date | null,
  flow?: Partial<FlowValues>,
): Scope {
  const facts = Object.fromEntries(stages.map((row) => [row.stage_id, factsOf(row)]));
  const { previous: results, item, ...told } = flow ?? {};
  const byName = new Map(Object.entries(ports));
  const previous = Object.entries(results ?? {}).map(([stageId, result]) => {
    const members = { ...result.facts };
    for (const [id, port] of Object.entries(result.outputs)) {
      defineLazily(members, id, () => templateValue(id, port));
      byName.set(`previous.${stageId}.${id}`, port);
    }
    return [stageId, members];
  });
  const values = {
    ...told,
    ...(results && { previous: Object.fromEntries(previous) }),
    ...input,
    input,
    stages: facts,
  };
  for (const [id, port] of Object.entries(ports)) defineLazily(values, id, () => templateValue(id, port));
  const scope: Scope = {
    values,
    now: startedAt?.getTime(),
    textOf(name: string): string | undefined {
      const port = byName.get(name);
      return port && portText(name, port);
    },
  };
  return item ? itemScope(scope, "item", item) : scope;
}

/** What `stages.ID` holds. */
export function factsOf({ status, response, facts }: StageRow): Record<string, Json> {
  const { route, timed_out } = facts ?? {};
  return {
    failed: status === "failed",
    response,
    ...(route && { route }),
    ...(timed_out !== undefined && { timed_out }),
  };
}

/** Under `for_each`, both `item` and the port that is looped over stand for one row, element, file or batch. */
export function itemScope(scope: Scope, portId: string, port: PortValue): Scope {
  const isWhole = port.isBatch || port.fileName !== undefined;
  const values = Object.defineProperties({}, Object.getOwnPropertyDescriptors(scope.values));
  for (const name of ["item", portId]) {
    defineLazily(values, name, () => (isWhole ? templateValue(portId, port) : itemValue(port)));
  }
  const isItem = (name: string): boolean => name === "item" || name === portId;
  const itemText = (): string | undefined => (isWhole ? portText(portId, port) : undefined);
  return { ...scope, values, textOf: (name) => (isItem(name) ? itemText() : scope.textOf?.(name)) };
}

function portText(id: string, { content, files }: PortValue): string {
  if (files) return files.map(({ name }) => name).join(", ");
  if (content.format === "json" && typeof content.value === "string") return content.value;
  return contentToText(content) ?? encodeContent(content, id).name;
}

/** Files that have not been read stand as their names, which is enough to count them. */
function templateValue(id: string, { content, type, files, readFiles }: PortValue): unknown {
  if (files) return readFiles?.map((file) => templateValue(id, file)) ?? files.map(({ name }) => name);
  if (type.format !== "file" && type.format !== "image") return contentToValue(content, type);
  const { name, mime, bytes } = encodeContent(content, id);
  const file = { name, mime, base64: Buffer.from(bytes).toString("base64") };
  return holdsNothing(content) ? markEmpty(file) : file;
}

function holdsNothing(content: Content): boolean {
  if (content.format === "csv") return isEmpty(content.table.rows);
  if (content.format === "json") return isEmpty(content.value);
  return isEmpty("text" in content ? content.text : content.bytes);
}

function defineLazily(values: object, name: string, compute: () => unknown): void {
  let value: unknown;
  Object.defineProperty(values, name, { enumerable: true, configurable: true, get: () => (value ??= compute()) });
}

/** What `ctx.item` holds. One row comes as a table of one, and is given as that row. */
export function itemValue({ content, type, isBatch, fileName }: PortValue): ContentValue {
  const value = contentToValue(content, type);
  const isRow = content.format === "csv" && !isBatch && fileName === undefined;
  return isRow && Array.isArray(value) ? (value[0] ?? null) : value;
}
