import { Database, Plus } from "lucide-react";
import type { ReactNode } from "react";
import { tablesReachedBy } from "../../../shared/app/reach.ts";
import type { StageOf } from "../../../shared/app/stage.ts";
import { skillIdsOf, toolsOf } from "../../../shared/app/stage-skills.ts";
import { STORE, STORE_TOOLS } from "../../../shared/kinds/tool/store/store-tools.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { useUsableTables } from "../../api/use-usable-tables.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Menu } from "../../ui/menu.tsx";
import { useDraft } from "../draft/draft-context.ts";
import { Pill, Pills } from "./controls/pill.tsx";
import { Block, Hint } from "./layout/block.tsx";
import { Spot } from "./layout/spot.tsx";
import { useSkills } from "./skill-blocks.tsx";
import { orNothing, useStageEdit } from "./use-edit.ts";

/** The stored tables that an agent or a script may use. The first brings the skill along. */
export function StageTables({ stage }: { stage: StageOf<"agent" | "script"> }): ReactNode {
  const definition = useDraft((state) => state.structure);
  const change = useStageEdit(stage);
  const { data: tables = [], error, isSuccess } = useUsableTables();
  const { tables: chosen = [], tools } = stage;
  const skills = skillIdsOf(definition, stage);
  const offered = useSkills();
  if (tables.length + chosen.length === 0 && !skills.includes(STORE)) return null;

  /** A model may be talked into a write, so an agent starts with reading alone. */
  function withTableTools(): string[] | undefined {
    if ("script_code" in stage) return tools && [...tools, ...STORE_TOOLS.map(({ name }) => name)];
    const allowed = tools ?? toolsOf(definition, stage, offered).map(({ name }) => name);
    return [...new Set([...allowed, ...STORE_TOOLS.flatMap(({ name, writes }) => (writes ? [] : name))])];
  }

  function toggle(id: string): void {
    const isAdded = !chosen.includes(id);
    const skill = isAdded &&
      !skills.includes(STORE) && {
        skills: [...skills, STORE],
        tools: withTableTools(),
      };
    change({ tables: orNothing(isAdded ? [...chosen, id] : chosen.filter((other) => other !== id)), ...skill });
  }
  const items = tables.map(({ id, name }) => ({
    label: name,
    checked: chosen.includes(id),
    disabled: !chosen.includes(id) && chosen.length >= LIMITS.tablesOfAStage,
    onSelect: () => toggle(id),
  }));
  const nameOf = (id: string): string =>
    tables.find((table) => table.id === id)?.name ?? (isSuccess ? "A table that is not here" : "Table");
  const spelled = tablesReachedBy(definition, stage).filter(({ id }) => !chosen.includes(id));
  const trigger = <IconButton icon={Plus} size="sm" label="Add a stored table" disabled={items.length === 0} />;
  return (
    <Block title="Stored tables" action={<Menu trigger={trigger} items={items} />}>
      <Spot name="tables">
        <ErrorNotice error={error} />
        <Pills>
          {chosen.map((id) => (
            <Pill key={id} icon={Database} label={nameOf(id)} onRemove={() => toggle(id)} />
          ))}
        </Pills>
        {spelled.length > 0 && <Hint>Its text names {spelled.map(({ id }) => nameOf(id)).join(", ")}.</Hint>}
        {"script_code" in stage &&
          chosen.map((id) => (
            <Hint key={id}>
              In a call, {nameOf(id)} is <code className="wrap-anywhere select-all">{JSON.stringify(id)}</code>.
            </Hint>
          ))}
        <Hint>
          {chosen.length + spelled.length > 0
            ? "It can use these and no others, with the rights of whoever runs the App. Under Skills, tick whether it may find, store or delete rows."
            : "None. Add one for it to look up or store rows."}
        </Hint>
      </Spot>
    </Block>
  );
}
