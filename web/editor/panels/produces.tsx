import { clsx } from "clsx";
import { ChevronDown, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { type DataType, FORMATS, type Format } from "../../../shared/app/data-type.ts";
import { idAsWords } from "../../../shared/app/ids.ts";
import { outputsOf, passedPorts } from "../../../shared/app/port-types.ts";
import { type ArtifactDef, newArtifact, type Stage } from "../../../shared/app/stage.ts";
import { nameArtifact, outputIds, removeArtifact, updateArtifact } from "../../../shared/change/gestures/artifacts.ts";
import { renameArtifact } from "../../../shared/change/rename.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { dataToolOf } from "../../../shared/kinds/tool/data-tools.ts";
import { Badge, FormatTag } from "../../ui/badge.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu } from "../../ui/menu.tsx";
import { joinFacts } from "../../ui/quantities.ts";
import { useDraft } from "../draft/draft-context.ts";
import { useEditorStore } from "../editor-store.ts";
import { PinLastOutput } from "../trial/pins/pin-button.tsx";
import { useLastOutput } from "../trial/trial-context.ts";
import { ChangedId } from "./controls/changed-id.tsx";
import { IdInput, QUIET_BOX } from "./controls/name-input.tsx";
import { TextInput } from "./controls/text-input.tsx";
import { itemsOf, kindOfSchema, propertyList, SCHEMA_KINDS } from "./data-type/schema-parts.ts";
import { FORMAT_NAMES, TypeEditor } from "./data-type/type-editor.tsx";
import { Block, Hint, RemoveButton } from "./layout/block.tsx";
import { Card } from "./layout/disclosure.tsx";
import { Spot } from "./layout/spot.tsx";
import { orNothing, useEdit, useStageEdit } from "./use-edit.ts";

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

interface ArtifactCardProps {
  stage: Stage;
  artifact: ArtifactDef;
  formats: readonly Format[];
}

function ArtifactCard({ stage, artifact, formats }: ArtifactCardProps): ReactNode {
  // What a review passes on has its port's uid, and its port's card is the spot for it.
  const isDeclared = stage.artifact_defs.includes(artifact);
  const outputs = outputsOf(
    useDraft((state) => state.structure),
    stage,
  );
  const summary = (
    <>
      <span className="flex items-center gap-2">
        <span className="truncate font-semibold">{artifact.id}</span>
        <FormatTag format={artifact.format} />
        {isDeclared ? (
          <ChevronDown size={13} className="-ml-0.5 text-muted group-aria-expanded:rotate-180" />
        ) : (
          <span className="text-muted">as reviewed</span>
        )}
      </span>
      <TypeBadges type={outputs.find(({ uid }) => uid === artifact.uid) ?? artifact} />
    </>
  );
  const card = (
    <Card
      label={`Produces ${artifact.id}`}
      spots={isDeclared ? [artifact.uid] : []}
      summary={summary}
      action={<PinLastOutput stage={stage} artifactUid={artifact.uid} />}
    >
      {isDeclared ? (
        <ArtifactSettings stage={stage} artifact={artifact} formats={formats} />
      ) : (
        <Hint>A review passes on what it takes, with the reviewer's edits. Rename or remove it under Takes.</Hint>
      )}
    </Card>
  );
  return isDeclared ? <Spot name={artifact.uid}>{card}</Spot> : card;
}

function ArtifactSettings({ stage, artifact, formats }: ArtifactCardProps): ReactNode {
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

const MOST_SHOWN = 12;

/** A type's columns or properties, at a glance. */
function TypeBadges({ type }: { type: DataType }): ReactNode {
  const labels = [...new Set(labelsOf(type))];
  if (labels.length === 0) return null;
  return (
    <span className="flex flex-wrap gap-1">
      {labels.slice(0, MOST_SHOWN).map((label) => (
        <Badge key={label} className="max-w-full">
          <span className="truncate">{label}</span>
        </Badge>
      ))}
      {labels.length > MOST_SHOWN && <Badge>and {labels.length - MOST_SHOWN} more</Badge>}
    </span>
  );
}

function labelsOf({ columns, schema = {} }: DataType): string[] {
  if (columns) return columns.map(({ name, type = "string" }) => joinFacts(name, type !== "string" && type));
  return propertyList(schema.type === "array" ? itemsOf(schema) : schema).map(([name, property]) => {
    const kind = kindOfSchema(property);
    return joinFacts(name, kind && kind !== "string" && SCHEMA_KINDS[kind].toLowerCase());
  });
}
