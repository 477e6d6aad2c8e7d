import { propertiesOf } from "../../../shared/app/fit.ts";
import { frameOf, groupsBetween } from "../../../shared/app/frames.ts";
import { originsOf } from "../../../shared/app/port-types.ts";
import { type ArtifactDef, ownForEach, type StageOf } from "../../../shared/app/stage.ts";
import { pathsNamedBy } from "../../../shared/app/stage-texts.ts";
import { isRecord, type Json, type JsonObject, parseJsonText, stringifyJson } from "../../../shared/json.ts";
import { childAppOf, scriptOf } from "../../../shared/kinds/registry.ts";
import { isConversion } from "../../../shared/kinds/tool/conversions/conversion-tools.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { storeToolOf } from "../../../shared/kinds/tool/store/store-tools.ts";
import { soleReference } from "../../../shared/language/template.ts";
import { lookUp } from "../../../shared/language/values.ts";
import { parseJson } from "../../../shared/parse-json.ts";
import { describeIssue, type Result } from "../../../shared/result.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { filesIn, isFileParameter, type ToolFile } from "../../../shared/run/tool-file.ts";
import {
  type PortValue,
  portFile,
  requireFit,
  type StageContext,
  type StageOutputs,
  type StageResults,
} from "../../kernel/index.ts";
import { type Content, contentFromToolFile, contentFromValue } from "../../platform/content/index.ts";
import type { Requester } from "../../platform/memory/index.ts";
import { replyFile } from "../../tools/index.ts";
import { runConversion } from "./conversion.ts";
import { runDataTool } from "./data-tool.ts";
import { type ClaimRows, runKeepNew } from "./keep-new.ts";
import { fillArguments } from "./request-arguments.ts";
import { runStoreTool } from "./store.ts";

export async function runToolStage(
  context: StageContext<StageOf<"tool">>,
  claimRows: ClaimRows,
): Promise<StageResults> {
  const dataTool = dataToolOf(context.stage);
  if (dataTool?.remembers) return runKeepNew(context, claimRows);
  if (isConversion(dataTool)) return runConversion(context, dataTool);
  if (dataTool) return runDataTool(context, dataTool);
  const storeTool = storeToolOf(context.stage);
  if (storeTool) return runStoreTool(context, storeTool);
  const { tool, artifact_defs, arguments: templates } = context.stage;
  const { urlArguments = [], parameters = {} } = context.tools.find(({ name }) => name === tool) ?? {};
  const rendered = await fillArguments(context, urlArguments);
  const files = portsAsFiles(templates, parameters, context.ports);
  // The round trip drops the arguments that name an empty field.
  const args = parseJsonText(stringifyJson({ ...rendered, ...files }));
  const result = await context.callTool("call", tool, args, { occurrence: 0 });
  if (!result.ok) throw new StageFailure("tool_error", result.message);
  const outputs: StageOutputs = {};
  for (const def of artifact_defs) {
    if (!result.standIn)
      outputs[def.id] = requireFit(
        await resultContent(def, result.value, context),
        `The tool's result does not fit ${def.id}.`,
      );
    else if (isRecord(result.value) && result.value.confirmed)
      outputs[def.id] = await confirmedContent(context, def, result.value);
    else outputs[def.id] = standInContent(def, result.value);
  }
  return outputs;
}

/** An argument that is a file, or a list of files, takes a port of any format. */
function portsAsFiles(templates: JsonObject, parameters: JsonObject, ports: StageContext["ports"]): JsonObject {
  const byId = new Map(Object.entries(ports));
  const fileOf = (template: Json): ToolFile | undefined => {
    const [id = "", ...rest] = (typeof template === "string" && soleReference(template)) || [];
    const port = byId.get(id);
    return port && rest.length === 0 && !holdsFiles(port) ? portFile(id, port) : undefined;
  };
  const entries = [...propertiesOf(parameters)].flatMap(([key, schema]) => {
    const isList = isRecord(schema) && isFileParameter(schema.items);
    const files = isList || isFileParameter(schema) ? [templates[key] ?? null].flat().map(fileOf) : [undefined];
    return files.includes(undefined) ? [] : [[key, isList ? files : files[0]]];
  });
  return Object.fromEntries(entries);
}

/** As when it is the result of an earlier tool. */
function holdsFiles({ content }: PortValue): boolean {
  return content.format === "json" && filesIn(content.value).length > 0;
}

/**
 * A `json` artifact holds the whole result, and an `image` or a `file` the first file in it. Any other format holds
 * its `body`, or else that file, read.
 */
async function resultContent(def: ArtifactDef, result: Json, requester: Requester): Promise<Result<Content>> {
  if (def.format === "json") return jsonContent(def, result);
  const body = isRecord(result) ? result.body : undefined;
  const reply = replyFile(result, def.format === "file", def.id);
  if (reply) return contentFromToolFile(reply, def, requester);
  const [file] = filesIn(result);
  const wantsFile = def.format === "image" || def.format === "file" || body === undefined;
  return file && wantsFile
    ? contentFromToolFile(file, def, requester)
    : contentFromValue(body === undefined ? result : body, def);
}

/** A service that answers in JSON may also answer with nothing, as in a 204. Under its schema, that body is null. */
async function jsonContent(def: ArtifactDef, result: Json): Promise<Result<Content>> {
  const content = await contentFromValue(result, def);
  if (content.ok || !isRecord(result) || result.body !== "") return content;
  const emptied = await contentFromValue({ ...result, body: null }, def);
  return emptied.ok ? emptied : content;
}

/**
 * A person has said that the call happened, but its answer never came. Later stages that use that answer would go on
 * with blanks, so the person is asked for it.
 */
async function confirmedContent(context: StageContext, def: ArtifactDef, confirmation: JsonObject): Promise<Content> {
  const used = partsUsed(context, def);
  const lacks = (value: JsonObject): string[][] =>
    def.format === "json" ? used.filter((path) => lookUp({ values: value }, path) === undefined) : used;
  if (lacks(confirmation).length === 0) return standInContent(def, confirmation);

  const names = [...new Set(lacks(confirmation).map((path) => [def.id, ...path].join(".")))].join(", ");
  const request = `The call happened, but its answer never came, and later stages use ${names}. Look it up at the service, and paste its answer here${def.format === "json" ? " as JSON" : ""}.`;
  for (let tries = 1, problem = ""; ; tries++) {
    const text = await context.ask(`answer-${tries}`, `${problem}${request}`);
    if (def.format === "json") {
      const parsed = parseJson(text);
      const body = parsed.ok ? parsed.value : text;
      // Some tools give the service's answer under `body`, and others as their whole result.
      const whole = { ...confirmation, ...(isRecord(body) && body) };
      const value = [{ ...whole, body }, whole].find((reading) => lacks(reading).length === 0);
      if (value) return { format: "json", value };
      problem = "That answer lacks something. Write null for a value that the service did not give. ";
    } else {
      const content = await contentFromValue(text, def);
      if (content.ok) return content.value;
      problem = `That answer does not fit. ${content.issues.map(describeIssue).join(" ")} `;
    }
  }
}

/**
 * The paths within an artifact that later stages name. A table or a file is used by any stage that takes it, and a
 * script or a child App may read anything.
 */
function partsUsed({ definition, stage }: StageContext, def: ArtifactDef): string[][] {
  return definition.stages.flatMap((taker) =>
    taker.artifact_inputs.flatMap(({ id, from }) => {
      if (!originsOf(definition, from).some((origin) => origin.kind === "artifact" && origin.artifact.uid === def.uid))
        return [];
      if (["csv", "image", "file"].includes(def.format)) return [[]];
      if (scriptOf(taker) || childAppOf(taker)) return [def.format === "json" ? ["body"] : []];
      // The results of a loop reach later stages as a list, so only a loop over that list names parts of one.
      const isElement = taker.for_each?.over === id;
      const isGathered =
        Boolean(ownForEach(stage)) || groupsBetween(definition, stage, frameOf(definition, taker)).length > 0;
      if (def.format === "json" && isElement !== isGathered) return [];
      return pathsNamedBy(taker).flatMap(([head, ...rest]) =>
        head === id || (isElement && head === "item") ? [rest] : [],
      );
    }),
  );
}

/** No service answered, so there is nothing to check. */
function standInContent({ id, format, columns = [] }: ArtifactDef, value: Json): Content {
  const text = stringifyJson(value, null, 2);
  switch (format) {
    case "json":
      return { format, value };
    case "csv":
      return { format, table: { columns: columns.map(({ name }) => name), rows: [] } };
    case "markdown":
    case "html":
    case "code":
      return { format, text };
    case "image":
    case "file":
      return { format, name: `${id}.json`, mime: "application/json", bytes: Buffer.from(text) };
  }
}
