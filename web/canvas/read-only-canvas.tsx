import { clsx } from "clsx";
import { MousePointerClick } from "lucide-react";
import type { ReactNode } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { graphOf } from "../../shared/app/graph.ts";
import { peopleNamedBy } from "../../shared/app/named-people.ts";
import { outputsOf } from "../../shared/app/port-types.ts";
import { type Stage, sourcesOf, stageName } from "../../shared/app/stage.ts";
import { settingInWords } from "../../shared/change/setting-words.ts";
import { presetOf } from "../../shared/kinds/tool/data-tools.ts";
import { isGroupId, withGroupNames } from "../../shared/team/directory.ts";
import { useDirectory } from "../api/use-directory.ts";
import type { Fact } from "../kinds/card.ts";
import { cardOf } from "../kinds/registry.ts";
import { StageIcon } from "../kinds/stage-icon.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { joinFacts } from "../ui/quantities.ts";
import { useChildAppNames } from "./use-scene.ts";
import { ViewCanvas, type ViewCanvasProps } from "./view-canvas.tsx";

interface ReadOnlyCanvasProps extends Omit<ViewCanvasProps, "label" | "marks"> {
  /** Takes the place of the stage's settings. */
  panel?: ReactNode;
}

/** An App that cannot be edited here, with the selected stage's settings beside it. It fills a flex column. */
export function ReadOnlyCanvas({ panel, ...props }: ReadOnlyCanvasProps): ReactNode {
  const { definition, selected } = props;
  return (
    <div className="flex min-h-0 flex-1 max-md:flex-col">
      <div className="min-h-0 min-w-0 flex-1">
        <ViewCanvas label="Stages" marks={{}} {...props} />
      </div>
      {panel || <StageFacts definition={definition} stage={graphOf(definition).byId.get(selected ?? "")} />}
    </div>
  );
}

function StageFacts({ definition, stage }: { definition: AppDefinition; stage: Stage | undefined }): ReactNode {
  const appNames = useChildAppNames(definition);
  const directory = useDirectory(stage !== undefined && peopleNamedBy(stage).some(isGroupId)).data;
  return (
    <aside
      aria-label="Stage"
      className="flex flex-col overflow-y-auto max-md:h-1/2 max-md:border-t md:w-92 md:border-l"
    >
      {stage ? (
        <>
          <h2 className="flex min-h-14 items-center gap-2 border-b px-4 font-semibold text-md">
            <StageIcon kind={stage.stage_type} tool={presetOf(stage)} />
            {stageName(stage)}
          </h2>
          <dl>
            {[...cardOf(stage).facts(stage, appNames), ...wiringFacts(definition, stage)].map(
              ([label, text, isCode]) =>
                text ? (
                  <div key={label} className="border-b px-4 py-3">
                    <dt className="wrap-anywhere mb-1 font-semibold text-sm">{label}</dt>
                    <dd className={clsx("wrap-anywhere whitespace-pre-wrap", isCode && "font-mono text-sm")}>
                      {withGroupNames(text, directory)}
                    </dd>
                  </div>
                ) : null,
            )}
          </dl>
        </>
      ) : (
        <EmptyState icon={MousePointerClick} title="Select a stage">
          Its goal or code shows here, with what it takes and produces.
        </EmptyState>
      )}
    </aside>
  );
}

function wiringFacts(definition: AppDefinition, stage: Stage): Fact[] {
  const outputs = outputsOf(definition, stage).map(({ id, format, columns }) =>
    joinFacts(id, format, columns?.map(({ name }) => name).join(", ")),
  );
  const last = graphOf(definition).byId.get(stage.for_each?.through ?? "");
  return [
    ["Takes", stage.artifact_inputs.map((port) => `${port.id} from ${sourcesOf(port).join(" or ")}`).join("\n")],
    ["Waits for", stage.after?.length ? settingInWords("after", stage.after, definition) : undefined],
    ["Once for each of", stage.for_each?.over],
    ["Each goes through to", last && stageName(last)],
    ["Repeat", stage.repeat && `Goes ${settingInWords("repeat", stage.repeat, definition)}`],
    ["Produces", outputs.join("\n")],
    ["Run only if", stage.run_if, true],
  ];
}
