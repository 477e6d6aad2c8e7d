import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { FORMATS, type Format } from "../../../../shared/app/data-type.ts";
import { outputsOf, passedPorts } from "../../../../shared/app/port-types.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { newArtifact } from "../../../../shared/app/stage.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Menu } from "../../../ui/menu.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { useEditorStore } from "../../editor-store.ts";
import { FORMAT_NAMES } from "../data-type/format-names.ts";
import { Block, Hint } from "../layout/block.tsx";
import { Spot } from "../layout/spot.tsx";
import { useStageEdit } from "../use-edit.ts";
import { ArtifactCard } from "./artifact-card.tsx";

interface ProducesProps {
  stage: Stage;
  /** Those that this kind of stage can produce. */
  formats?: readonly Format[];
  /** Takes the place of the menu that adds an artifact. */
  action?: ReactNode;
}

export function Produces({ stage, formats = FORMATS, action }: ProducesProps): ReactNode {
  const definition = useDraft((state) => state.structure);
  const store = useEditorStore();
  const change = useStageEdit(stage);
  const passed = outputsOf(definition, stage).slice(0, passedPorts(stage).length);
  const artifacts = [...passed, ...stage.artifact_defs];

  function add(format: Format): void {
    const artifact = newArtifact({ artifact_defs: artifacts }, format);
    change({ artifact_defs: [...stage.artifact_defs, artifact] });
    store.setState({ focus: { artifact: artifact.uid } });
  }

  const menu = (
    <Menu
      trigger={<IconButton icon={Plus} size="sm" label="Add what it produces" />}
      items={formats.map((format) => ({
        label: FORMAT_NAMES[format],
        shortcut: format,
        onSelect: () => add(format),
      }))}
    />
  );
  return (
    <Block title="Produces" action={action ?? menu}>
      <Spot name="artifact_defs">
        {artifacts.map((artifact) => (
          <ArtifactCard key={artifact.uid} stage={stage} artifact={artifact} formats={formats} />
        ))}
        {artifacts.length === 0 && <Hint>Nothing yet.</Hint>}
      </Spot>
    </Block>
  );
}
