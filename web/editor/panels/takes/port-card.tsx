import type { ReactNode } from "react";
import { itemNoun, portType } from "../../../../shared/app/port-types.ts";
import { type Port, STAGE_DEFAULTS, type Stage } from "../../../../shared/app/stage.ts";
import { rewire, takenPortIds, updatePort } from "../../../../shared/change/gestures/connect.ts";
import { removePort } from "../../../../shared/change/gestures/disconnect.ts";
import { renamePort } from "../../../../shared/change/rename.ts";
import { kindOf } from "../../../../shared/kinds/registry.ts";
import { Badge, FormatTag } from "../../../ui/badge.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Select } from "../../../ui/select.tsx";
import { Switch } from "../../../ui/switch.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { IdInput } from "../controls/name-input.tsx";
import { RemoveButton } from "../controls/remove-button.tsx";
import { Card } from "../layout/disclosure.tsx";
import { Spot } from "../layout/spot.tsx";
import { useEdit } from "../use-edit.ts";
import { giverOf, offersTo } from "./offers.ts";
import { PortNeeds } from "./port-needs.tsx";

interface PortProps {
  stage: Stage;
  port: Port;
}

export function PortCard({ stage, port }: PortProps): ReactNode {
  const definition = useDraft((state) => state.structure);
  const format = portType(definition, port)?.format;
  const giver = giverOf(definition, port.from);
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
  const offers = offersTo(definition, { stage: stage.uid, port: port.uid });
  return (
    <>
      <Labelled label="Source">
        <Select
          value={port.from}
          options={offers.map(({ from, label }) => ({ value: from, label }))}
          onChange={(from) => edit(rewire(stage.uid, port.uid, from))}
        />
      </Labelled>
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
