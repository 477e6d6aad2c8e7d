import type { FormInput } from "../../../shared/app/field.ts";
import { defaultInput } from "../../../shared/app/form-input.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { contentFromText } from "../../platform/content/content-from-text.ts";
import { storeContent } from "../../platform/content/store-content.ts";
import { orRefuse, Refusal } from "../../platform/rpc/index.ts";
import { findApp } from "../apps/access.ts";
import type { AppReply } from "../apps/app-reply.ts";
import type { Caller } from "../apps/caller.ts";
import { insertApp } from "../apps/create-app.ts";
import { requireReadable } from "../apps/versions/savable.ts";
import { createUpload } from "../files/uploads.ts";
import { forkApp } from "../forks/forks.ts";
import { replacePins } from "../runs/pins.ts";
import type { SampleOutput, Template } from "./template.ts";
import { findTemplate } from "./templates.ts";

export async function forkTemplate(caller: Caller, templateId: string): Promise<AppReply> {
  if ((await findApp(caller.db, caller.actor, templateId))?.published_at) return forkApp(caller, templateId);
  const { id, document, sampleOutputs = [] } = requireTemplate(templateId);
  const summary = `Forked from the template ${document.name}`;
  const app = await insertApp(caller, requireReadable(document), { source: "template", summary, template_id: id });
  for (const stage of app.stages) {
    const samples = sampleOutputs.filter((sample) => sample.stage === stage.id);
    if (samples.length > 0) await pinSamples(caller, app.id, stage, samples);
  }
  return app;
}

async function pinSamples({ db, actor }: Caller, appId: string, stage: Stage, samples: SampleOutput[]): Promise<void> {
  const contents = stage.artifact_defs.map(async (def) => {
    const text = samples.find(({ artifact }) => artifact === def.id)?.text ?? "";
    const content = orRefuse(await contentFromText(text, def), `The template's sample does not fit ${def.id}.`);
    return { def_uid: def.uid, ...(await storeContent(db, content, def.id)) };
  });
  const pinned = { app_id: appId, user_id: actor.id, stage_uid: stage.uid };
  await replacePins(db, pinned, await Promise.all(contents), { model_written_sample: true });
}

/** A form input that is ready to run. Its files become uploads of the caller's. */
export async function sampleInput({ db, actor }: Caller, templateId: string): Promise<FormInput> {
  const { document, sample } = requireTemplate(templateId);
  const today = new Date().toISOString().slice(0, 10);
  const fields = requireReadable(document).input_schema;
  const input = { ...defaultInput(fields, today), ...sample.input };
  for (const field of fields.filter((each) => each.type === "file")) {
    const ids: string[] = [];
    for (const file of sample.files?.filter((each) => each.field === field.id) ?? []) {
      const bytes = "text" in file ? Buffer.from(file.text) : await file.bytes();
      ids.push((await createUpload(db, actor.id, { name: file.name, mime: file.mime, bytes })).id);
    }
    if (ids[0]) input[field.id] = field.multiple ? ids : ids[0];
  }
  return input;
}

function requireTemplate(id: string): Template {
  const template = findTemplate(id);
  if (!template) throw new Refusal("not_found", "There is no such template.");
  return template;
}
