import { Boxes, Plus } from "lucide-react";
import type { ReactNode } from "react";
import type { StageOf } from "../../../shared/app/stage.ts";
import { appToolsOf } from "../../../shared/kinds/registry.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { useAllApps } from "../../api/use-all-apps.ts";
import { useDraftSession } from "../../editor/draft/draft-context.ts";
import { Pill, Pills } from "../../editor/panels/controls/pill.tsx";
import { Block, Hint } from "../../editor/panels/layout/block.tsx";
import { Spot } from "../../editor/panels/layout/spot.tsx";
import { useStageEdit } from "../../editor/panels/use-edit.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Menu } from "../../ui/menu.tsx";
import { Notice } from "../../ui/notice.tsx";

/** The other Apps that an agent can call. */
export function AppTools({ stage }: { stage: StageOf<"agent"> }): ReactNode {
  const change = useStageEdit(stage);
  const ownId = useDraftSession().appId;
  const { data, error } = useAllApps(false);
  const others = data?.filter(({ id, can }) => id !== ownId && can.run);
  const chosen = appToolsOf(stage);
  function toggle(id: string): void {
    const apps = chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id];
    change({ apps: apps.length > 0 ? apps : undefined });
  }
  const items = (others ?? [])
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map(({ id, name }) => ({
      label: name,
      checked: chosen.includes(id),
      disabled: !chosen.includes(id) && chosen.length >= LIMITS.appsOfAnAgent,
      onSelect: () => toggle(id),
    }));
  const nameOf = (id: string): string | undefined => others?.find((app) => app.id === id)?.name;
  const trigger = <IconButton icon={Plus} size="sm" label="Add an App as a tool" disabled={items.length === 0} />;
  return (
    <Block title="Apps as tools" action={<Menu trigger={trigger} items={items} />}>
      <Spot name="apps">
        <ErrorNotice error={error} />
        <Pills>
          {chosen.map((id) => (
            <Pill
              key={id}
              icon={Boxes}
              label={nameOf(id) ?? (others ? "An App that you cannot run" : "App")}
              onRemove={() => toggle(id)}
            />
          ))}
        </Pills>
        {others && !chosen.every(nameOf) && (
          <Notice tone="warning" className="text-sm">
            This stage fails for anyone who cannot run all of its Apps. Remove that one, or ask its owner to share it.
          </Notice>
        )}
        <Hint>{hintFor(chosen.length, others?.length)}</Hint>
      </Spot>
    </Block>
  );
}

function hintFor(chosen: number, offered: number | undefined): string {
  if (chosen > 0) return "The agent reads each App's description, fills in its form, and gets its results.";
  return offered === 0
    ? "There is no other App that you can run yet."
    : "None. Add one for the agent to run as needed.";
}
