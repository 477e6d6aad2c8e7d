import { z } from "zod";
import type { DataType } from "../../../shared/app/data-type.ts";
import { isRecord, type Json, type JsonObject } from "../../../shared/json.ts";
import type { ConversionTool } from "../../../shared/kinds/tool/conversions/conversion-tools.ts";
import { jsonObject } from "../../../shared/kinds/tool/conversions/json-object.ts";
import { jsonTable, nameOf, tableFromJson } from "../../../shared/kinds/tool/conversions/json-table.ts";
import { pageColumns, pageTable, selectorFaults } from "../../../shared/kinds/tool/conversions/page-table.ts";
import { xmlJson } from "../../../shared/kinds/tool/conversions/xml-json.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { toolFileSchema } from "../../../shared/run/tool-file.ts";
import { wholeIssue } from "../../../shared/table/issue-list.ts";
import { TableFault } from "../../../shared/table/operations/typed-table.ts";
import { readStoredChunks } from "../../../shared/table/stored-csv.ts";
import { fileChunks } from "../../platform/blobs/index.ts";
import { type Content, conform, contentFromValue } from "../../platform/content/index.ts";
import { inTurns, readJsonChunks } from "../../platform/json/index.ts";
import { MB, type Requester } from "../../platform/memory/index.ts";
import { type Thread, withThread } from "../../platform/threads/index.ts";
import type readMarkup from "./read-markup.thread.ts";
import type { MarkupWork } from "./read-markup.thread.ts";

interface ConversionCall {
  /** As written. */
  args: JsonObject;
  /** The value of an argument that may be a template. */
  fill(template: Json): unknown;
  /** The same, where a file may come as its `Content`. */
  document(template: Json): unknown;
  /** What the result must fit. */
  type: DataType;
  /** The schema of each element of `rows`. */
  element?: JsonObject;
  requester: Requester;
  deadlineMs?: number;
}

export interface Converted {
  content: Content;
  /** Elements of XML that are lists only because they repeat. */
  repeated?: string[];
}

/** `growth` was measured on short elements, each of which takes many times the bytes of its tags. */
const MARKUP = {
  xml: { noun: "XML", largest: 25 * MB, growth: 32 },
  page: { noun: "page", largest: 10 * MB, growth: 50 },
};
const PARSED_BYTES_A_TURN = 256 * 1024;

/** Runs a conversion, for a tool stage, its preview, an agent or a script. */
export async function applyConversion(tool: ConversionTool, call: ConversionCall): Promise<Result<Converted>> {
  const gap = tool.settings.gap(tool.settings.arguments.parse(call.args));
  if (gap) return refused(wholeIssue(`${tool.name} needs ${gap}.`));
  try {
    return await convert(tool, call);
  } catch (error) {
    if (error instanceof TableFault) return refused(wholeIssue(error.message));
    throw error;
  }
}

async function convert({ name }: ConversionTool, call: ConversionCall): Promise<Result<Converted>> {
  const { args, fill, type, element = {} } = call;
  switch (name) {
    case "json_object":
      return converted(await contentFromValue(fill(jsonObject.arguments.parse(args).values), type));
    case "table_from_json": {
      const { rows, columns: picks } = jsonTable.arguments.parse(args);
      const label = typeof rows === "string" && rows.startsWith("{{") ? rows : "rows";
      const typed = picks.flatMap((pick) => (pick.type ? { name: nameOf(pick), type: pick.type } : []));
      const declared = type.columns ?? typed;
      const table = await inTurns(tableFromJson({ list: fill(rows), label, picks, element, declared }));
      return converted(await conform({ format: "csv", table }, { ...type, columns: declared }));
    }
    case "xml_to_json": {
      const { xml, lists = [] } = xmlJson.arguments.parse(args);
      return fromMarkup(xml, { kind: "xml", rules: { lists, schema: type.schema } }, call);
    }
    case "table_from_page": {
      const read = pageTable.arguments.parse(args);
      const [fault] = selectorFaults(read);
      if (fault) throw new TableFault(`In ${name}, ${fault}`);
      const { page, ...rest } = { ...read, base_url: String(fill(read.base_url) ?? "").trim() };
      const columns = type.columns ?? pageColumns(read.columns);
      return fromMarkup(page, { kind: "page", args: rest }, { ...call, type: { ...type, columns } });
    }
  }
}

function converted(content: Result<Content>, repeated?: string[]): Result<Converted> {
  return content.ok ? ok({ content: content.value, repeated }) : content;
}

/** Always in a thread, since a short selector on a small page can take any time at all. */
async function fromMarkup(template: Json, work: MarkupWork, call: ConversionCall): Promise<Result<Converted>> {
  const { noun, largest, growth } = MARKUP[work.kind];
  const { data, languages } = markupIn(call.document(template), noun);
  const size = Buffer.byteLength(data);
  if (size > largest)
    throw new TableFault(`The ${noun} is larger than ${largest / MB} MB, which is the limit. Split it into parts.`);
  const options = { ...call.requester, bytes: size * growth, deadlineMs: call.deadlineMs };
  const made = await withThread(
    "read-markup",
    options,
    async (thread: Thread<typeof readMarkup>): Promise<Result<Converted>> => {
      const [path, output] = [await thread.file([data]), await thread.file()];
      const read = await thread.run({ work, path, output, languages, isDecoded: typeof data === "string" });
      if (!read) return refused(wholeIssue(`The ${noun} takes too much time or memory to read.`));
      if (!read.ok) return read;
      const chunks = fileChunks(output, PARSED_BYTES_A_TURN);
      const content: Content =
        work.kind === "xml"
          ? { format: "json", value: await readJsonChunks(chunks) }
          : { format: "csv", table: await readStoredChunks(chunks) };
      return ok({ content, repeated: read.value.repeated });
    },
  );
  return made.ok ? converted(await conform(made.value.content, call.type), made.value.repeated) : made;
}

const bytesSchema = z.object({ bytes: z.instanceof(Uint8Array), languages: z.string().optional() });

/** Text, a file, or the body of a request's result. */
function markupIn(value: unknown, noun: string): { data: string | Uint8Array; languages?: string } {
  if (typeof value === "string") return { data: value };
  if (value === undefined || value === null) throw new TableFault(`The ${noun} is missing.`);
  const loaded = bytesSchema.safeParse(value).data;
  if (loaded) return { data: loaded.bytes, languages: loaded.languages };
  const file = toolFileSchema.safeParse(value).data;
  if (file) return { data: Buffer.from(file.base64, "base64") };
  if (isRecord(value) && typeof value.body === "string")
    return { data: value.encoding === "base64" ? Buffer.from(value.body, "base64") : value.body };
  throw new TableFault(
    `The ${noun} must be text or a file, but this is JSON already. For a list in it, use Table from JSON.`,
  );
}
