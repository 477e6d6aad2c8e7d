import { clsx } from "clsx";
import type { ReactNode } from "react";
import type { Format } from "../../../../shared/app/data-type.ts";
import { idAsWords } from "../../../../shared/app/ids.ts";
import type { ArtifactDef, Stage } from "../../../../shared/app/stage.ts";
import {
  nameArtifact,
  outputIds,
  removeArtifact,
  updateArtifact,
} from "../../../../shared/change/gestures/artifacts.ts";
import { renameArtifact } from "../../../../shared/change/rename.ts";
import { modelCallOf } from "../../../../shared/kinds/registry.ts";
import { dataToolOf } from "../../../../shared/kinds/tool/data-tools.ts";
import { Labelled } from "../../../ui/labelled.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { useLastOutput } from "../../trial/use-last-results.ts";
import { ChangedId } from "../changed-id.tsx";
import { IdInput, QUIET_BOX } from "../controls/name-input.tsx";
import { orNothing } from "../controls/or-nothing.ts";
import { RemoveButton } from "../controls/remove-button.tsx";
import { TextInput } from "../controls/text-input.tsx";
import { TypeEditor } from "../data-type/type-editor.tsx";
import { Hint } from "../layout/block.tsx";
import { useEdit } from "../use-edit.ts";

interface ArtifactSettingsProps {
  stage: Stage;
  artifact: ArtifactDef;
  formats: readonly Format[];
}

export function ArtifactSettings({ stage, artifact, formats }: ArtifactSettingsProps): ReactNode {
  const saved = useDraft(({ base }) => base);
  const edit = useEdit();
  const lastOutput = useLastOutput(stage, artifact.uid);
  const change = (changes: Partial<ArtifactDef>): void => edit(updateArtifact(stage.uid, artifact.uid, changes));
  const idInput = (
    <IdInput
      bare
      aria-label="Id"
      value={artifact.id}
      taken={outputIds(stage)}
      onChange={(id) => edit((definition) => renameArtifact(definition, stage.uid, artifact.uid, id))}
      className={clsx(QUIET_BOX, "-my-0.5 max-w-48 text-xs")}
    />
  );
  return (
    <>
      <Labelled label="Name" aside={idInput}>
        <TextInput
          value={artifact.title}
          placeholder={idAsWords(artifact.id)}
          onChange={(title) => edit(nameArtifact(stage.uid, artifact.uid, title, saved))}
        />
      </Labelled>
      <ChangedId part={artifact} />
      {dataToolOf(stage)?.operation && artifact.format === "csv" ? (
        <Hint>Its columns are worked out from the table that it takes.</Hint>
      ) : (
        <TypeEditor
          from={`${stage.id}.${artifact.id}`}
          type={artifact}
          formats={formats}
          lastOutput={lastOutput}
          onChange={(type) => change({ ...type, language: type.format === "code" ? artifact.language : undefined })}
        />
      )}
      {artifact.format === "code" && (
        <Labelled label="Language">
          <TextInput
            value={artifact.language}
            placeholder="sql"
            onChange={(text) => change({ language: orNothing(text) })}
          />
        </Labelled>
      )}
      <Labelled label="Description">
        <TextInput
          rows={2}
          value={artifact.description}
          placeholder={modelCallOf(stage) ? "What it should hold. The agent reads this." : "What it holds"}
          onChange={(text) => change({ description: orNothing(text) })}
        />
      </Labelled>
      <RemoveButton name={artifact.id} onClick={() => edit(removeArtifact(stage.uid, artifact.uid))} />
    </>
  );
}
