import { z } from "zod";
import type { DataType } from "../../../app/data-type.ts";
import { error, type Finding, warning } from "../../../app/validation/finding.ts";
import { type JsonObject, jsonValue } from "../../../json.ts";
import { type Conversion, documentFindings } from "./conversion.ts";
import { asSchema, kindsOf } from "./template-schema.ts";

const schema = z.strictObject({
  xml: jsonValue.default("").describe("Text, a file or an HTTP result. A tool stage may leave it out, for its port."),
  lists: z.array(z.string()).optional().describe("Elements that are always lists, as in channel/item."),
});

export const xmlJson: Conversion<z.output<typeof schema>> = {
  arguments: schema,
  templates: ["xml"],
  gap: () => undefined,
  summary: ({ lists = [] }) => `Reads XML${lists.length > 0 ? `, with lists of ${lists.join(", ")}` : ""}`,
  type({ lists = [] }, { stage }): DataType | undefined {
    const declared = stage.artifact_defs[0]?.schema;
    return declared && { format: "json", schema: withLists(declared, lists, []) };
  },
  *findings({ xml, lists }, around, name): Iterable<Finding> {
    yield* documentFindings(xml, around, name, "XML");
    for (const list of lists?.filter((each) => !/^\/?[^\s/<>@#]+(?:\/[^\s/<>@#]+)*$/.test(each)) ?? []) {
      const message = `${name} cannot make a list of “${list}”. Write an element's name, or a path such as channel/item.`;
      yield error("bad_argument", ["arguments", "lists"], message);
    }
    if (lists || around.stage.artifact_defs[0]?.schema) return;
    const message = `${name} does not know which elements are lists, so one that comes only once will not be. Choose them, or keep the shape of a sample.`;
    yield warning("unnamed_lists", ["arguments", "lists"], message);
  },
};

/** Whether the element at `path` is one of `lists`, each of which gives the end of a path. */
export function isListed(lists: readonly string[], path: readonly string[]): boolean {
  const written = `/${path.join("/")}`;
  return lists.some((list) => written.endsWith(list.startsWith("/") ? list : `/${list}`));
}

/** So that naming a list is enough, where a shape was kept in which that element came once. */
function withLists(part: JsonObject, lists: readonly string[], path: string[]): JsonObject {
  if (kindsOf(part).includes("array")) return { ...part, items: withLists(asSchema(part.items), lists, path) };
  if (!part.properties) return part;
  const properties = Object.entries(asSchema(part.properties)).map(([key, inner]) => {
    const shaped = withLists(asSchema(inner), lists, [...path, key]);
    const becomesList = isListed(lists, [...path, key]) && !kindsOf(shaped).includes("array");
    return [key, becomesList ? { type: "array", items: shaped } : shaped];
  });
  return { ...part, properties: Object.fromEntries(properties) };
}
