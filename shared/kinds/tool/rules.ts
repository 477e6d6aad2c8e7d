import type { ToolDescription } from "../../app/capabilities.ts";
import { propertiesOf, stringsIn, typeOfValue, typesFit, typesOf } from "../../app/fit.ts";
import { didYouMean, nearestName } from "../../app/nearest-name.ts";
import type { Port, StageOf } from "../../app/stage.ts";
import { error, type Finding, warning } from "../../app/validation/finding.ts";
import { isRecord, type Json, type JsonObject } from "../../json.ts";
import { isSoleValue, templateReferences } from "../../language/template.ts";
import { parseJson } from "../../parse-json.ts";
import { formatPath } from "../../result.ts";
import { bodyFormatOf, contentTypeIn, opensAsJson, shapeFault } from "../../skills/body-format.ts";
import { headerNameSchema } from "../../skills/header-name.ts";
import { type Fillings, RequestTemplate, sampleFillings } from "../../skills/request-template.ts";
import type { Need } from "../../table/operations/operation.ts";
import type { RuleContext } from "../kind.ts";
import type { DataTool } from "./data-tools.ts";
import { ownArguments, tablePorts } from "./data-tools.ts";

/** Checks what can be known before templates are filled in. The run checks the finished arguments in full. */
export function* argumentFindings(name: string, tool: ToolDescription, given: JsonObject): Iterable<Finding> {
  const parameters = propertiesOf(tool.parameters);
  for (const key of stringsIn(tool.parameters.required)) {
    if (!Object.hasOwn(given, key) || given[key] === "") {
      yield error(
        "missing_argument",
        ["arguments", key],
        `${name} needs the argument \`${key}\` to call \`${tool.name}\`.`,
      );
    }
  }
  for (const [key, value] of Object.entries(given)) {
    const parameter = parameters.get(key);
    const expected = isRecord(parameter) && value !== "" ? expectation(parameter, value) : undefined;
    if (expected) {
      yield error("bad_argument", ["arguments", key], `The argument \`${key}\` of ${name} must be ${expected}.`);
    } else if (parameter === undefined && parameters.size > 0 && !tool.parameters.additionalProperties) {
      const hint = didYouMean(nearestName(key, parameters.keys()));
      yield error("unknown_argument", ["arguments", key], `\`${tool.name}\` takes no argument \`${key}\`.${hint}`);
    }
  }
}

function expectation(parameter: Record<string, unknown>, value: Json): string | undefined {
  if (typeof value === "string" && isSoleValue(value)) return undefined;
  const isTemplate = typeof value === "string" && value.includes("{{");
  if (Array.isArray(parameter.enum) && !isTemplate && !parameter.enum.includes(value)) {
    return `one of: ${parameter.enum.join(", ")}`;
  }
  const types = typesOf(parameter);
  return typesFit([typeOfValue(value)], types) ? undefined : `of the type ${types.join(" or ")}`;
}

/** A body is at fault only if it is so with each of these in its blanks. */
const SAMPLES: Fillings[] = [true, false].flatMap((holds) =>
  ["text", 1].map((sample) => sampleFillings(sample, holds)),
);

/** What is wrong with the arguments of `http_request`, whatever fills them. */
export function* requestFindings(name: string, { method = "GET", headers, body }: JsonObject): Iterable<Finding> {
  for (const header of Object.keys(isRecord(headers) ? headers : {})) {
    const fault = headerNameSchema.safeParse(header).error?.issues[0]?.message;
    if (fault) yield error("bad_argument", ["arguments", "headers"], `${name} cannot send “${header}”. ${fault}`);
  }
  if (body === undefined || body === null || body === "") return;
  if (isRecord(body) && Object.keys(body).length === 0) return;
  const at = ["arguments", "body"];
  const isTemplate = typeof body === "string";
  if (isTemplate && !templateReferences(body).ok) return;
  const templates = isTemplate ? SAMPLES.map((sample) => new RequestTemplate(body, sample)) : [];
  if (templates.some(({ sole }) => sole)) return;
  if ((method === "GET" || method === "HEAD") && !(isTemplate && body.includes("{{"))) {
    return yield error("bad_argument", at, `${name} has a body, which a ${method} request cannot carry. Choose POST.`);
  }

  const type = contentTypeIn(headers);
  if (typeof headers === "string" || type?.includes("{{") || (isRecord(body) && "base64" in body)) return;
  if (isTemplate && !type && opensAsJson(body)) {
    const message = `The body of ${name} looks like JSON, but is sent as plain text. Choose to send it as JSON.`;
    return yield warning("untyped_body", at, message);
  }
  const faults = isTemplate ? templates.map((template) => textFault(template, type)) : [shapeFault(body, type)];
  if (faults.every(Boolean)) yield error("bad_argument", at, `The body of ${name} cannot be sent. ${faults[0]}`);
}

function textFault(template: RequestTemplate, type: string | undefined): string | undefined {
  const format = bodyFormatOf(type);
  if (format !== "json" && format !== "form" && format !== "multipart") return undefined;
  const text = template.asBody(type);
  if (!text.trim()) return undefined;
  const json = format === "json" || opensAsJson(text) ? parseJson(text) : undefined;
  return json?.ok === false ? `It is not valid JSON. ${json.issues[0]?.message}` : shapeFault(text, type);
}

interface Subject extends Pick<RuleContext, "name" | "typeOf" | "fields" | "retypeFix"> {
  stage: StageOf<"tool">;
  tool: DataTool;
}

/** The columns in a condition or a template are checked with the stage's other names. */
export function* dataToolFindings(subject: Subject): Iterable<Finding> {
  const { stage, name, tool, typeOf } = subject;
  yield* shapeFindings(subject);
  const ports = tablePorts(stage, typeOf);
  const lacking = tool.tables.find((_, index) => index < ports.length && !ports[index]);
  if (lacking && Object.hasOwn(stage.arguments, lacking)) {
    const message = `The argument \`${lacking}\` of ${name} must name one of its tables, as in {{rows}}.`;
    yield error("bad_argument", ["arguments", lacking], message);
  } else if (lacking) {
    const wanted = lacking === "with" ? "a second table" : "a table";
    yield error("missing_table", ["artifact_inputs"], `${name} needs ${wanted}. Connect one to it.`);
  }

  const args = tool.settings.arguments.safeParse(ownArguments(stage));
  for (const { path, message } of args.error?.issues ?? []) {
    const which = path.length > 0 ? `The argument \`${formatPath(path)}\`` : "An argument";
    yield error("bad_argument", ["arguments"], `${which} of ${name} is not as \`${tool.name}\` takes it. ${message}.`);
  }
  if (!args.success) return;
  const needs = tool.settings.needs?.(args.data) ?? [];
  const gap = tool.settings.gap(args.data) ?? (needs.some(({ column }) => !column) ? "a column chosen" : undefined);
  if (gap) yield error("missing_argument", ["arguments"], `${name} needs ${gap}.`);
  yield* tool.conversion?.findings(args.data, subject, name) ?? [];
  for (const need of needs) yield* needFindings(subject, need, ports[need.side ?? 0]);
  const tables = ports.map((port) => ({ name: port?.id ?? "", columns: port && typeOf(port)?.columns }));
  for (const { code, message, retype } of tool.settings.conflicts?.(args.data, tables) ?? []) {
    const port = retype && ports[retype.side];
    const fix = retype && port && subject.retypeFix(port, retype.column, retype.type);
    yield error(code, ["arguments"], `${name} ${message}`, { fix });
  }
}

function* shapeFindings({ stage, name, tool }: Subject): Iterable<Finding> {
  const { format } = tool.produces;
  const [artifact] = stage.artifact_defs;
  if (!artifact) {
    yield error("no_artifact", ["artifact_defs"], `${name} has no artifact to keep its result in.`, {
      fix: { kind: "add_artifact", stage: stage.uid, format },
    });
  } else if (artifact.format !== format) {
    const message = `${name} produces ${format}, but \`${artifact.id}\` has the format ${artifact.format}.`;
    yield error("format_mismatch", ["artifact_defs", 0, "format"], message, { artifact: artifact.uid });
  }
  if (stage.for_each && tool.tables.length > 0) {
    yield error("not_a_list", ["for_each"], `${name} works on a whole table, so it cannot run once for each item.`);
  }
}

function* needFindings({ stage, name, typeOf }: Subject, need: Need, port: Port | undefined): Iterable<Finding> {
  const columns = (port && typeOf(port)?.columns) ?? [];
  if (!port || !need.column || columns.length === 0) return;
  const found = columns.find((column) => column.name === need.column);
  if (!found) {
    const names = columns.map((column) => column.name);
    const to = nearestName(need.column, names);
    const message = `${name} uses the column \`${need.column}\`, which \`${port.id}\` does not have.${didYouMean(to)}`;
    const fix = { kind: "replace_column", stage: stage.uid, side: need.side ?? 0, from: need.column } as const;
    yield error("missing_column", ["arguments"], message, { fix: to === undefined ? undefined : { ...fix, to } });
  } else if (need.asNumber && (found.type === "date" || found.type === "boolean")) {
    yield error("column_type", ["arguments"], `${name} needs numbers in \`${need.column}\`, which is a ${found.type}.`);
  }
}
