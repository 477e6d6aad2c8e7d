import { Clock, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { graphOf } from "../../../../shared/app/graph.ts";
import { type Stage, stageName } from "../../../../shared/app/stage.ts";
import { connect } from "../../../../shared/change/gestures/connect.ts";
import type { Link } from "../../../../shared/change/gestures/link.ts";
import { judgeLink } from "../../../../shared/change/gestures/link.ts";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Menu, type MenuItem } from "../../../ui/menu.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { orNothing } from "../controls/or-nothing.ts";
import { Pill, Pills } from "../controls/pill.tsx";
import { Block, Hint } from "../layout/block.tsx";
import { Spot } from "../layout/spot.tsx";
import { useEdit, useStageEdit } from "../use-edit.ts";
import { offersTo } from "./offers.ts";
import { PortCard } from "./port-card.tsx";

export function Takes({ stage }: { stage: Stage }): ReactNode {
  const { byId } = graphOf(useDraft((state) => state.structure));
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
              icon={Clock}
              label={`after ${stageName(byId.get(id) ?? { id })}`}
              onRemove={() => change({ after: orNothing(after.filter((other) => other !== id)) })}
            />
          ))}
        </Pills>
      </Spot>
    </Block>
  );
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
    const link = { outlet: { node: other.uid }, inlet };
    const item = { label: `Only wait for ${stageName(other)}`, icon: Clock, onSelect: () => choose(link) };
    return judgeLink(definition, link).kind === "refused" ? [] : [item];
  });
  if (takes.length > 0 && waits.length > 0) return [...takes, "separator", ...waits];
  const nothing = { label: "No other stage or file can feed this one yet", disabled: true, onSelect: () => {} };
  return orNothing([...takes, ...waits]) ?? [nothing];
}
