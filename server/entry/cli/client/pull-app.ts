import { writeFile } from "node:fs/promises";
import { z } from "zod";
import { SCHEMA_PATH } from "../../../../shared/app/definition-json-schema.ts";
import { appFile, savedAppSchema } from "./app-file.ts";
import { findApp } from "./find-app.ts";
import { cannot } from "./local-files.ts";
import { Remote } from "./remote.ts";
import { tell } from "./terminal.ts";

const optionsSchema = z.object({ out: z.string().optional(), plain: z.boolean().optional() });

export async function pullApp(app: string, options: unknown): Promise<number> {
  const { out, plain } = optionsSchema.parse(options);
  const remote = new Remote();
  const { id, version, name } = await remote.json(savedAppSchema, "GET", `/api/apps/${await findApp(remote, app)}`);
  const text = await appFile(
    remote,
    { id, version },
    plain ? {} : { $schema: remote.origin + SCHEMA_PATH, id, version },
  );
  if (out === undefined) process.stdout.write(text);
  else {
    await writeFile(out, text).catch(cannot(`write ${out}`));
    tell(`Wrote v${version} of ${name} to ${out}.`);
  }
  return 0;
}
