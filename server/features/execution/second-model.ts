import { choiceKey } from "../../../shared/app/model-choice.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import type { Model, ModelReply, Models } from "../../agent/index.ts";
import type { Hold } from "../../kernel/hold.ts";
import type { Resource } from "../../kernel/tables.ts";
import { distinct } from "../reruns/workspace.ts";

/** A stage's result depends on its second model only once that has been asked, so it is recorded then. */
export function recordingSecondModel(models: Models, hold: Hold, stage: Stage): Models {
  const first = modelCallOf(stage);
  const fallback = first?.fallback;
  if (!fallback || choiceKey(fallback) === choiceKey(first)) return models;
  let recorded: Promise<void> | undefined;
  return {
    ...models,
    async resolve(choice, signal): Promise<Model> {
      const model = await models.resolve(choice, signal);
      if (choiceKey(choice) !== choiceKey(fallback)) return model;
      return {
        ...model,
        async reply(request): Promise<ModelReply> {
          recorded ??= record(hold, { kind: "model", choice: fallback, origin: model.origin, second: true });
          await recorded;
          return model.reply(request);
        },
      };
    },
  };
}

async function record(hold: Hold, resource: Resource): Promise<void> {
  await hold.write(({ db }, { run_id, stage_id, uses }) =>
    db
      .updateTable("run_stages")
      .set({ uses: JSON.stringify(distinct([...(uses ?? []), resource])) })
      .where((eb) => eb.and({ run_id, stage_id }))
      .execute(),
  );
}
