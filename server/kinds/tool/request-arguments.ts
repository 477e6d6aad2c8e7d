import { basename } from "node:path/posix";
import type { StageOf } from "../../../shared/app/stage.ts";
import { addressVariableOf } from "../../../shared/app/variable-reads.ts";
import { isRecord, type Json } from "../../../shared/json.ts";
import { isSoleValue, renderValue, soleReference } from "../../../shared/language/template.ts";
import { lookUp, valueAsText } from "../../../shared/language/values.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { filesIn, type ToolFile } from "../../../shared/run/tool-file.ts";
import { bodyFormatOf, contentTypeIn, HTTP_REQUEST, mediaTypeOf } from "../../../shared/skills/body-format.ts";
import { type Fillings, fillingsIn, RequestTemplate, Unwritable } from "../../../shared/skills/request-template.ts";
import { VARS } from "../../../shared/variables.ts";
import { type PortValue, portFile, type StageContext } from "../../kernel/index.ts";
import { mimeOfName, toToolFile } from "../../platform/content/index.ts";

type Context = Pick<StageContext<StageOf<"tool">>, "definition" | "stage" | "scope" | "ports">;

/**
 * A tool stage's arguments, with the values in an address or a request's body escaped for it. That is done here, and
 * not by the tool, so that what is journaled and approved is what is sent.
 */
export async function fillArguments(context: Context, urlKeys: readonly string[]): Promise<Record<string, unknown>> {
  const { stage, scope } = context;
  const filled = new Map<string, unknown>();
  try {
    if (urlKeys.includes("url")) requireHost(context);
    for (const [key, template] of Object.entries(stage.arguments)) {
      if (stage.tool === HTTP_REQUEST && key === "body") filled.set(key, await fillBody(template, context));
      else if (urlKeys.includes(key)) filled.set(key, fillAddress(template, context));
      else filled.set(key, renderValue(template, scope));
    }
  } catch (error) {
    throw error instanceof Unwritable ? new StageFailure("tool_error", `Nothing was sent. ${error.message}`) : error;
  }
  return Object.fromEntries(filled);
}

/** Consent takes such a variable to settle the host, so what follows it must not get to. */
function requireHost({ definition, stage, scope }: Context): void {
  const name = addressVariableOf(definition, stage);
  if (name === undefined) return;
  const value = valueAsText(lookUp(scope, [VARS, name])).trim();
  if (/^https?:\/\//i.test(value) && URL.canParse(value)) return;
  throw new Unwritable(
    `The variable ${name} is “${value}”, which is not an address that starts with https:// or http://. An admin can change it in Settings → Variables.`,
  );
}

/** Of one address, or of each in a list. */
function fillAddress(template: Json, context: Context): unknown {
  if (Array.isArray(template)) return template.flatMap((each) => fillAddress(each, context) ?? []);
  const isText = typeof template === "string" && !soleReference(template);
  return isText ? new RequestTemplate(template, fillingsOf(context)).asAddress() : renderValue(template, context.scope);
}

async function fillBody(template: Json, context: Context): Promise<unknown> {
  const type = contentTypeIn(renderValue(context.stage.arguments.headers ?? null, context.scope));
  const format = bodyFormatOf(type);
  if (typeof template !== "string") return fillValues(template, "", context, format === "multipart");

  const text = new RequestTemplate(template, fillingsOf(context));
  const isSole = isSoleValue(template);
  const path = isSole ? text.sole?.path : undefined;
  // A port that is the whole body goes as the type says: a table is rows in JSON, and CSV under text/csv.
  const takesValues = !type || ["json", "ndjson", "form"].includes(format);
  if (!isSole && !(type && text.sole)) return text.asBody(type);
  const value = text.sole?.value();
  const whole = path && wholePort(path, context);
  if (!whole || takesValues) return value;
  const isText = format !== "multipart" && (format !== "other" || mediaTypeOf(type).startsWith("text/"));
  if (format === "multipart" && whole.port.content.format === "json") return value;
  if (isText && !("bytes" in whole.port.content)) return text.asBody(type);
  if (format === "multipart") return { file: await filesOf(whole.id, whole.port) };
  return typeof value === "string" ? value : portFile(whole.id, whole.port);
}

/** As `renderValue` does, but in a multipart body a port is a file. */
async function fillValues(template: Json, key: string, context: Context, hasFiles: boolean): Promise<unknown> {
  if (typeof template === "string") {
    const text = new RequestTemplate(template, fillingsOf(context));
    const sole = isSoleValue(template) ? text.sole : undefined;
    if (!sole) return text.asValue(key);
    const whole = hasFiles && sole.path ? wholePort(sole.path, context) : undefined;
    return (whole && (await filesOf(whole.id, whole.port))) ?? sole.value();
  }
  if (Array.isArray(template)) {
    const elements = await Promise.all(template.map((element) => fillValues(element, key, context, hasFiles)));
    // An optional file that was not given is no part.
    return hasFiles ? elements.flatMap((element) => element ?? []) : elements.map((element) => element ?? null);
  }
  if (!isRecord(template)) return template;
  const entries = Object.entries<Json>(template).map(async ([name, held]) => [
    name,
    await fillValues(held, name, context, hasFiles),
  ]);
  return Object.fromEntries(await Promise.all(entries));
}

/** Undefined for JSON that is only a text or a number, which is a field like any other. */
async function filesOf(id: string, port: PortValue): Promise<ToolFile | ToolFile[] | undefined> {
  const { content, files } = port;
  if (files) {
    const unpacked: ToolFile[] = [];
    for (const file of files) {
      const label = { name: basename(file.name), mime: mimeOfName(file.name) };
      unpacked.push(toToolFile({ ...label, bytes: await file.bytes() }));
    }
    return unpacked;
  }
  if (content.format !== "json") return portFile(id, port);
  if (!isRecord(content.value) && !Array.isArray(content.value)) return undefined;
  const held = filesIn(content.value);
  return held.length > 0 ? held : portFile(id, port);
}

/** The port that a path names as a whole. One row or element of a loop is a value, not a port. */
function wholePort(path: string[], { stage, ports }: Context): { id: string; port: PortValue } | undefined {
  const over = stage.for_each?.over;
  const [name = ""] = path;
  const id = name === "item" && over ? over : name;
  const port = path.length === 1 && Object.hasOwn(ports, id) ? ports[id] : undefined;
  const isElement = id === over && !port?.isBatch && port?.fileName === undefined;
  return port && !isElement ? { id, port } : undefined;
}

function fillingsOf(context: Context): Fillings {
  return fillingsIn(context.scope, (path) => wholePort(path, context)?.port.content.format);
}
