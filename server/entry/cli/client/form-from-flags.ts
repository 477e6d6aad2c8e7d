import { openAsBlob } from "node:fs";
import { stat } from "node:fs/promises";
import { basename } from "node:path";
import { isNumber } from "lossless-json";
import mime from "mime";
import { z } from "zod";
import { type Field, fieldKindOf } from "../../../../shared/app/field.ts";
import { didYouMean, nearestName } from "../../../../shared/app/nearest-name.ts";
import { readNumber } from "../../../../shared/json.ts";
import { FILE_TOO_LARGE, LIMITS } from "../../../../shared/limits.ts";
import { StartupError } from "../../../platform/config/index.ts";
import { cannot } from "./local-files.ts";
import type { Remote } from "./remote.ts";

const BOOLEANS = new Map([
  ["true", true],
  ["yes", true],
  ["false", false],
  ["no", false],
]);

/** The answers that `--input` and `--file` give. Files are uploaded once every flag has been read. */
export async function formFromFlags(
  remote: Remote,
  fields: Field[],
  flags: { input: string[]; file: string[] },
): Promise<Record<string, unknown>> {
  const [texts, paths] = [byField(fields, "input", flags.input), byField(fields, "file", flags.file)];
  const answers = [...texts].map(([field, values]) => [field.id, readAnswer(field, values)]);
  for (const [field, values] of paths) {
    const ids: string[] = [];
    for (const path of values) ids.push(await upload(remote, path));
    answers.push([field.id, fieldKindOf(field).takesSeveral(field) ? ids : ids[0]]);
  }
  return Object.fromEntries(answers);
}

function byField(fields: Field[], flag: "input" | "file", pairs: string[]): Map<Field, string[]> {
  const found = new Map<Field, string[]>();
  const ids = fields.map(({ id }) => id);
  for (const pair of pairs) {
    const [, id, value = ""] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (!id) throw new StartupError(`Write --${flag} as FIELD=${flag === "file" ? "PATH" : "VALUE"}, not “${pair}”.`);
    const field = fields.find((each) => each.id === id);
    if (!field) {
      const hint = didYouMean(nearestName(id, ids)) || ` It has: ${ids.join(", ") || "none"}.`;
      throw new StartupError(`The form has no field \`${id}\`.${hint}`);
    }
    const fitting = field.type === "file" ? "file" : "input";
    if (flag !== fitting) throw new StartupError(`\`${id}\` is a ${field.type} field. Give it with --${fitting}.`);
    if (found.has(field) && !fieldKindOf(field).takesSeveral(field))
      throw new StartupError(`\`${id}\` takes one answer, and has two.`);
    found.set(field, [...(found.get(field) ?? []), value]);
  }
  return found;
}

/** Text that does not read as the field's type stays text, so that the server's message names what was expected. */
function readAnswer(field: Field, values: string[]): unknown {
  const [text = ""] = values;
  switch (fieldKindOf(field).holds) {
    case "number":
      if (isNumber(text)) return readNumber(text);
      return /^-?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text) ? Number(text) : text;
    case "boolean":
      return BOOLEANS.get(text.toLowerCase()) ?? text;
    case "list":
      return values.filter((value) => value !== "");
    case "range": {
      const [, from, to] = /^(.+)\.\.(.+)$/.exec(text) ?? [];
      return from ? { from, to } : text;
    }
    default:
      return text;
  }
}

async function upload(remote: Remote, path: string): Promise<string> {
  const file = await stat(path).catch(cannot(`read ${path}`));
  if (!file.isFile()) throw new StartupError(`${path} is not a file.`);
  if (file.size > LIMITS.fileBytes) throw new StartupError(`${path}: ${FILE_TOO_LARGE}`);
  const form = new FormData();
  form.set("file", await openAsBlob(path, { type: mime.getType(path) ?? "" }), basename(path));
  return (await remote.json(z.object({ id: z.string() }), "POST", "/api/files", form)).id;
}
