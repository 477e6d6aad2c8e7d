import { ArrowUp, Clock, Merge, Plus, Signpost, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Format } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { frameOf } from "../../../shared/app/frames.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { itemNoun, portType, sourceType, typeReaching } from "../../../shared/app/port-types.ts";
import {
  FORM,
  type Port,
  parseAfter,
  parseFrom,
  STAGE_DEFAULTS,
  type Stage,
  soleSource,
  sourcesOf,
  stageName,
} from "../../../shared/app/stage.ts";
import { type DataRename, renamedType } from "../../../shared/change/data-rename.ts";
import { connect, rewire, setSources, takenPortIds, updatePort } from "../../../shared/change/gestures/connect.ts";
import { removePort, unplug } from "../../../shared/change/gestures/disconnect.ts";
import { drawEdge, judgeDrawn } from "../../../shared/change/gestures/draw-edge.ts";
import {
  afterOf,
  exitsOf,
  FORM_UID,
  fromOf,
  type Inlet,
  judgeLink,
  type Link,
  outletsOf,
} from "../../../shared/change/gestures/link.ts";
import { renamePort } from "../../../shared/change/rename.ts";
import { kindOf, routesOf } from "../../../shared/kinds/registry.ts";
import { Badge, FormatTag } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu, type MenuItem } from "../../ui/menu.tsx";
import { Select } from "../../ui/select.tsx";
import { Switch } from "../../ui/switch.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { IdInput } from "./controls/name-input.tsx";
import { Pill, Pills } from "./controls/pill.tsx";
import { ColumnsEditor } from "./data-type/columns-editor.tsx";
import { SchemaEditor } from "./data-type/schema-editor.tsx";
import { Block, Hint, RemoveButton } from "./layout/block.tsx";
import { Card } from "./layout/disclosure.tsx";
import { Spot } from "./layout/spot.tsx";
import { orNothing, useEdit, useStageEdit } from "./use-edit.ts";

export function Takes({ stage }: { stage: Stage }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const change = useStageEdit(stage);
  const { artifact_inputs: ports, after = [] } = stage;
  return (
    <Block title="Takes" action={<AddMenu stage={stage} />}>
      <Spot name="artifact_inputs" also={["after"]}>
        {ports.map((port) => (
          <PortCard key={port.uid} stage={stage} port={port} />
        ))}
        {ports.length === 0 && <Hint>Only the form's answers. Drag an edge to this stage, or press +.</Hint>}
        <Pills>
          {[...new Set(after)].map((id) => (
            <Pill
              key={id}
              icon={parseAfter(id).route ? Signpost : Clock}
              label={awaitedLabel(definition, id)}
              onRemove={() => change({ after: orNothing(after.filter((other) => other !== id)) })}
            />
          ))}
        </Pills>
      </Spot>
    </Block>
  );
}

function awaitedLabel(definition: AppDefinition, entry: string): string {
  const { stage: id, route } = parseAfter(entry);
  const source = graphOf(definition).byId.get(id);
  const name = stageName(source ?? { id });
  if (!route) return `after ${name}`;
  return `on the route ${stageName(routesOf(source).find((each) => each.id === route) ?? { id: route })} of ${name}`;
}

function AddMenu({ stage }: { stage: Stage }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const edit = useEdit();
  // Judging every edge of a large App is too much to do on each keystroke.
  const [isOpen, setOpen] = useState(false);
  return (
    <Menu
      onOpenChange={setOpen}
      trigger={<IconButton icon={Plus} size="sm" label="Add what it takes" />}
      items={isOpen ? itemsFor(definition, stage, (link) => edit(connect(link))) : []}
    />
  );
}

function itemsFor(definition: AppDefinition, stage: Stage, choose: (link: Link) => void): MenuItem[] {
  const inlet = { stage: stage.uid };
  const takes = offersTo(definition, inlet).map(({ label, format, link }) => ({
    label,
    shortcut: format,
    onSelect: () => choose(link),
  }));
  const waits = graphOf(definition).order.flatMap((other) => {
    return [...exitsOf(definition, other.uid), { node: other.uid }].flatMap((outlet) => {
      const link = { outlet, inlet };
      const looks =
        "route" in outlet
          ? { label: `Only ${awaitedLabel(definition, afterOf(definition, outlet) ?? "")}`, icon: Signpost }
          : { label: `Only wait for ${stageName(other)}`, icon: Clock };
      return judgeLink(definition, link).kind === "refused" ? [] : [{ ...looks, onSelect: () => choose(link) }];
    });
  });
  if (takes.length > 0 && waits.length > 0) return [...takes, "separator", ...waits];
  const nothing = { label: "No other stage or file can feed this one yet", disabled: true, onSelect: () => {} };
  return orNothing([...takes, ...waits]) ?? [nothing];
}

interface PortProps {
  stage: Stage;
  port: Port;
}

function PortCard({ stage, port }: PortProps): ReactNode {
  const definition = useDraft((state) => state.structure);
  const format = portType(definition, port)?.format;
  const giver = sourcesOf(port)
    .flatMap((from) => giverOf(definition, from) ?? [])
    .join(" or ");
  const each = stage.for_each?.over === port.id ? stage.for_each : undefined;
  const summary = (
    <span className="flex items-center gap-2">
      <span className="max-w-1/2 shrink-0 truncate font-semibold">{port.id}</span>
      {format && <FormatTag format={format} />}
      <span className="flex-1 truncate text-muted">{giver ? `from ${giver}` : "not connected"}</span>
      {port.optional && <Badge>optional</Badge>}
      {each && (
        <Badge>
          each {itemNoun(definition, stage)[0]} · {each.concurrency ?? STAGE_DEFAULTS.concurrency}
        </Badge>
      )}
    </span>
  );
  return (
    <Spot name={port.uid}>
      <Card label={`Takes ${port.id}`} spots={[port.uid]} summary={summary}>
        <PortSettings stage={stage} port={port} />
      </Card>
    </Spot>
  );
}

function PortSettings({ stage, port }: PortProps): ReactNode {
  const definition = useDraft((state) => state.structure);
  const edit = useEdit();
  const change = (changes: Partial<Port>): void =>
    edit((current) => updatePort(current, stage.uid, port.uid, (present) => ({ ...present, ...changes })));
  return (
    <>
      <Sources stage={stage} port={port} />
      <Labelled label="Name in this stage">
        <IdInput
          value={port.id}
          taken={takenPortIds(definition, stage, port.from)}
          onChange={(id) => edit((current) => renamePort(current, stage.uid, port.uid, id))}
        />
      </Labelled>
      <PortNeeds port={port} onChange={change} />
      <Switch
        label="Optional"
        hint={
          kindOf(stage).passesPorts
            ? "A review opens with whatever has arrived. If all that it takes is optional, it can open with nothing."
            : "The stage runs even when its source was skipped."
        }
        checked={port.optional === true}
        onChange={(optional) => change({ optional: optional || undefined })}
      />
      <RemoveButton name={port.id} onClick={() => edit(removePort(stage.uid, port.uid))} />
    </>
  );
}

function Sources({ stage, port }: PortProps): ReactNode {
  const definition = useDraft((state) => state.structure);
  const edit = useEdit();
  const offers = offersTo(definition, { stage: stage.uid, port: port.uid });
  const sources = sourcesOf(port);
  const mergers = offers
    .filter(
      ({ link, from }) =>
        port.from !== "" && !sources.includes(from) && judgeDrawn(definition, link).kind !== "refused",
    )
    .map(({ link, label, format }) => ({ label, shortcut: format, onSelect: () => edit(drawEdge(link)) }));
  const moveUp = (index: number, from: string): void =>
    edit(setSources(stage.uid, port.uid, sources.toSpliced(index, 1).toSpliced(index - 1, 0, from)));
  return (
    <div className="flex flex-col gap-1.5">
      {sources.length > 1 ? (
        <fieldset className="flex min-w-0 flex-col gap-1.5">
          <legend className="mb-1.5 font-semibold text-sm">Sources</legend>
          <ol>
            {[...new Set(sources)].map((from, index) => {
              const label = sourceLabel(definition, from);
              return (
                <li key={from} className="flex h-7 items-center gap-1">
                  <span className="w-4 text-muted tabular-nums">{index + 1}</span>
                  <span className="flex-1 truncate">{label}</span>
                  <IconButton
                    icon={ArrowUp}
                    size="sm"
                    label={`Move up ${label}`}
                    disabled={index === 0}
                    onClick={() => moveUp(index, from)}
                  />
                  <IconButton
                    icon={X}
                    size="sm"
                    label={`Disconnect ${label}`}
                    onClick={() => edit(unplug(stage.uid, port.uid, from))}
                  />
                </li>
              );
            })}
          </ol>
          <Hint>It takes the first of these that has anything.</Hint>
        </fieldset>
      ) : (
        <Labelled label="Source">
          <Select
            value={soleSource(port)}
            options={offers.map(({ from, label }) => ({ value: from, label }))}
            onChange={(from) => edit(rewire(stage.uid, port.uid, from))}
          />
        </Labelled>
      )}
      {mergers.length > 0 && (
        <Menu
          items={mergers}
          trigger={
            <Button variant="ghost" size="sm" icon={Merge} className="self-start">
              Merge with another
            </Button>
          }
        />
      )}
    </div>
  );
}

/** The columns or properties that a port's source must promise. */
function PortNeeds({ port, onChange }: { port: Port; onChange: (changes: Partial<Port>) => void }): ReactNode {
  const definition = useDraft((state) => state.content);
  const format = portType(definition, port)?.format;
  const rename = (change: DataRename): void =>
    onChange(renamedType([change], { columns: port.columns, schema: port.schema }));
  if (format === "json") {
    return (
      <SchemaEditor
        title="Needs this shape"
        schema={port.schema}
        onRename={rename}
        onChange={(schema) => onChange({ schema })}
      />
    );
  }
  if (format !== "csv") return null;
  return (
    <ColumnsEditor
      title="Needs these columns"
      columns={port.columns ?? []}
      onRename={rename}
      suggested={typeReaching(definition, port)?.columns}
      onChange={(columns) => onChange({ columns: orNothing(columns) })}
    />
  );
}

interface Offer {
  link: Link;
  from: string;
  /** Such as "leads from Find companies". */
  label: string;
  format: Format | undefined;
}

/** Every file field and artifact that could be connected to a stage, or to one of its ports. */
export function offersTo(definition: AppDefinition, inlet: Inlet): Offer[] {
  const frame = frameOf(definition, { uid: inlet.stage });
  const nodes = [FORM_UID, ...graphOf(definition).order.map(({ uid }) => uid)];
  return nodes
    .flatMap((node) => outletsOf(definition, node))
    .flatMap((outlet) => {
      const link = { outlet, inlet };
      const from = fromOf(definition, outlet);
      if (!from || judgeLink(definition, link).kind === "refused") return [];
      const label = sourceLabel(definition, from);
      return [{ link, from, label, format: sourceType(definition, from, frame)?.format }];
    });
}

function sourceLabel(definition: AppDefinition, from: string): string {
  const giver = giverOf(definition, from);
  return giver ? `${parseFrom(from).output} from ${giver}` : from;
}

/** What people call the stage, or the form, that a port's `from` names. */
function giverOf(definition: AppDefinition, from: string): string | undefined {
  const { owner } = parseFrom(from);
  const stage = graphOf(definition).byId.get(owner);
  return owner === FORM ? "the form" : stage && stageName(stage);
}
