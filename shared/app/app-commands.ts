import { mustBeTicked } from "../fields/boolean.ts";
import { dateRangeSchema } from "../fields/date.ts";
import { stringifyJson } from "../json.ts";
import { defaultOf, type Field, type FieldValue, fieldKindOf } from "./field.ts";
import { visibleFields } from "./form-input.ts";

interface Target {
  origin: string;
  app: { id: string; input_schema: Field[] };
  today: string;
}

const AUTHORIZATION = '-H "Authorization: Bearer $STAGECRAFT_TOKEN"';

/** One word for a POSIX shell, whatever it holds. */
function quote(text: string): string {
  return /^[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

/** Uploads the form's files, starts a run and waits for it. */
export function curlCommands(target: Target): string {
  const { origin, app } = target;
  const samples = sampleAnswers(target);
  const uploads = samples.flatMap(([field, path]) =>
    field.type === "file"
      ? `file_${field.id}=$(curl -sS ${quote(`${origin}/api/files`)} \\\n  ${AUTHORIZATION} \\\n  -F file=@${path} | jq -r .id)\n`
      : [],
  );
  const answers = samples.map(([field, value]) => {
    // A file's id is the one part that the shell fills in.
    const upload = `"'"$file_${field.id}"'"`;
    const text =
      field.type !== "file" ? stringifyJson(value).replaceAll("'", "'\\''") : field.multiple ? `[${upload}]` : upload;
    return `\n    "${field.id}": ${text}`;
  });
  const start = [
    `curl -sS ${quote(`${origin}/api/apps/${app.id}/run?wait=60`)}`,
    AUTHORIZATION,
    "-H 'Content-Type: application/json'",
    `-d '{"input": {${answers.join(",")}${answers.length > 0 ? "\n  " : ""}}}'`,
  ];
  return [...uploads, start.join(" \\\n  ")].join("\n");
}

export function cliCommand(target: Target): string {
  const flags = sampleAnswers(target).flatMap(([{ id, type }, value]) =>
    (type === "json" ? [stringifyJson(value)] : [value].flat()).map((each) => {
      const range = dateRangeSchema.safeParse(each).data;
      const text = range ? `${range.from}..${range.to}` : each;
      return `--${type === "file" ? "file" : "input"} ${quote(`${id}=${text}`)}`;
    }),
  );
  const run = `STAGECRAFT_URL=${quote(target.origin)} stagecraft run ${target.app.id}`;
  return [run, ...flags, "--out results"].join(" \\\n  ");
}

/** An answer that the form accepts for each field that is required or has a default. A file's is a path. */
function sampleAnswers({ app: { input_schema }, today }: Target): [Field, FieldValue][] {
  const answers = new Map<string, FieldValue>();
  for (const field of input_schema) {
    const answer =
      mustBeTicked(field) ||
      (defaultOf(field, today) ?? (field.required ? fieldKindOf(field).sample(field, today) : undefined));
    if (answer !== undefined) answers.set(field.id, answer);
  }
  return visibleFields(input_schema, Object.fromEntries(answers)).flatMap((field): [Field, FieldValue][] => {
    const answer = answers.get(field.id);
    return answer === undefined ? [] : [[field, answer]];
  });
}
