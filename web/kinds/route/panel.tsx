import { clsx } from "clsx";
import { ArrowDown, ArrowUp, Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { routeInWords } from "../../../shared/app/condition-words.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { graphOf } from "../../../shared/app/graph.ts";
import { idAsWords, newUid } from "../../../shared/app/ids.ts";
import { type Route, type StageOf, stageName } from "../../../shared/app/stage.ts";
import { disconnect } from "../../../shared/change/gestures/disconnect.ts";
import { drawEdge, judgeDrawn } from "../../../shared/change/gestures/draw-edge.ts";
import type { Link } from "../../../shared/change/gestures/link.ts";
import {
  addRoute,
  chooseRoutesBy,
  type EarlierChoosing,
  moveRoute,
  nameRoute,
  otherwiseOf,
  removeRoute,
  renameRoute,
  updateRoute,
} from "../../../shared/change/gestures/routes.ts";
import { routeStageSchema } from "../../../shared/kinds/route/route.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { memoize } from "../../../shared/memoize.ts";
import { TemplateBox } from "../../editor/code/template-box.tsx";
import { useDraft } from "../../editor/draft/draft-context.ts";
import { useEditorStore } from "../../editor/editor-store.ts";
import { ConditionEditor } from "../../editor/panels/conditions/condition-editor.tsx";
import { useSubjects } from "../../editor/panels/conditions/use-subjects.ts";
import { IdInput, QUIET_BOX } from "../../editor/panels/controls/name-input.tsx";
import { NumberInput } from "../../editor/panels/controls/number-input.tsx";
import { Pill, Pills } from "../../editor/panels/controls/pill.tsx";
import { TextInput } from "../../editor/panels/controls/text-input.tsx";
import { FailureRow, ForEachRow, LimitsRow, RunIfRow } from "../../editor/panels/flow-rows.tsx";
import { Block, Hint, RemoveButton } from "../../editor/panels/layout/block.tsx";
import { Card } from "../../editor/panels/layout/disclosure.tsx";
import { Setting, Spot } from "../../editor/panels/layout/spot.tsx";
import { Produces } from "../../editor/panels/produces.tsx";
import { RepeatRow } from "../../editor/panels/repeat.tsx";
import { Takes } from "../../editor/panels/takes.tsx";
import { orNothing, useEdit, useStageEdit } from "../../editor/panels/use-edit.ts";
import { Button } from "../../ui/button.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Menu, type MenuItem } from "../../ui/menu.tsx";
import { Select } from "../../ui/select.tsx";
import { ModelRow } from "../agent/panel.tsx";

type RouteStage = StageOf<"route">;

const CHOOSERS = [
  { value: "conditions", label: "Conditions: the first that holds" },
  { value: "model", label: "A model, by the routes' descriptions" },
] as const;

/** For each open editor, by the stage's uid. It outlasts the panel, which goes when another stage is selected. */
const earlierIn = memoize((_editor: object) => new Map<string, EarlierChoosing>());

export function RoutePanel({ stage }: { stage: RouteStage }): ReactNode {
  const edit = useEdit();
  const change = useStageEdit(stage);
  const memory = earlierIn(useEditorStore());
  const { goal } = stage;
  const chosen = goal === undefined ? "conditions" : "model";

  function choose(chooser: keyof EarlierChoosing): void {
    const earlier = memory.get(stage.uid);
    memory.set(stage.uid, { ...earlier, [chosen]: stage });
    edit(chooseRoutesBy(stage.uid, chooser, earlier));
  }

  return (
    <>
      <Block>
        <Labelled label="Chosen by">
          <Select value={chosen} options={CHOOSERS} onChange={choose} />
        </Labelled>
        {goal !== undefined && (
          <Setting
            name="goal"
            label="What to decide"
            hint="The model also sees the form's answers and what this stage takes."
          >
            <TemplateBox
              stage={stage}
              value={goal}
              placeholder="Which team should answer this ticket?"
              onChange={(text) => change({ goal: text })}
              className="max-h-80 min-h-20"
            />
          </Setting>
        )}
      </Block>
      <Routes stage={stage} />
      <Takes stage={stage} />
      {stage.artifact_defs.length > 0 && <Produces stage={stage} action={false} />}
      {goal !== undefined && <ModelRow stage={stage} />}
      <RunIfRow stage={stage} />
      <ForEachRow stage={stage} />
      <RepeatRow stage={stage} />
      {goal !== undefined && (
        <LimitsRow stage={stage}>
          <Setting name="max_cost_usd" label="Total cost in $">
            <NumberInput
              value={stage.max_cost_usd}
              schema={routeStageSchema.shape.max_cost_usd}
              placeholder="No limit"
              onChange={(max_cost_usd) => change({ max_cost_usd })}
            />
          </Setting>
        </LimitsRow>
      )}
      <FailureRow stage={stage} />
    </>
  );
}

function Routes({ stage }: { stage: RouteStage }): ReactNode {
  const edit = useEdit();
  const store = useEditorStore();
  const isFull = stage.routes.length >= LIMITS.routesInAStage;

  function add(): void {
    const uid = newUid();
    edit(addRoute(stage.uid, uid));
    store.setState({ focus: { key: uid } });
  }

  return (
    <Block
      title="Routes"
      action={<IconButton icon={Plus} size="sm" label="Add a route" disabled={isFull} onClick={add} />}
    >
      <Spot name="routes">
        {stage.routes.map((route) => (
          <RouteCard key={route.uid} stage={stage} route={route} />
        ))}
        {stage.goal === undefined && stage.routes.length > 0 && !otherwiseOf(stage) && (
          <div className="flex items-center justify-between gap-2">
            <Hint>If no condition holds, no route is taken.</Hint>
            <Button size="sm" disabled={isFull} onClick={() => edit(addRoute(stage.uid, newUid(), true))}>
              Add “Otherwise”
            </Button>
          </div>
        )}
      </Spot>
    </Block>
  );
}

interface RouteProps {
  stage: RouteStage;
  route: Route;
}

function RouteCard({ stage, route }: RouteProps): ReactNode {
  const summary = (
    <span className="flex items-center gap-2">
      <span className="max-w-1/2 shrink-0 truncate font-semibold">{stageName(route)}</span>
      <span className="flex-1 truncate text-muted">{routeInWords(stage, route)}</span>
    </span>
  );
  return (
    <Spot name={route.uid}>
      <Card label={`Route ${stageName(route)}`} spots={[route.uid]} summary={summary}>
        <RouteSettings stage={stage} route={route} />
      </Card>
    </Spot>
  );
}

function RouteSettings({ stage, route }: RouteProps): ReactNode {
  const subjects = useSubjects(stage, "routes");
  const saved = useDraft(({ base }) => base);
  const edit = useEdit();
  const change = (changes: Partial<Route>): void => edit(updateRoute(stage.uid, route.uid, changes));
  const index = stage.routes.indexOf(route);
  const isLast = index === stage.routes.length - 1;
  const moveBefore = (other: number): void => edit(moveRoute(stage.uid, route.uid, stage.routes[other]?.uid));
  return (
    <>
      <Labelled
        label="Name"
        aside={
          <IdInput
            bare
            aria-label="Id"
            value={route.id}
            taken={stage.routes.map(({ id }) => id)}
            onChange={(id) => edit(renameRoute(route.uid, id))}
            className={clsx(QUIET_BOX, "-my-0.5 max-w-48 text-xs")}
          />
        }
      >
        <TextInput
          value={route.name ?? idAsWords(route.id)}
          placeholder={idAsWords(route.id)}
          onChange={(name) => edit(nameRoute(stage.uid, route.uid, name, saved))}
        />
      </Labelled>
      {stage.goal !== undefined && (
        <Labelled label="Description">
          <TemplateBox
            stage={stage}
            value={route.description ?? ""}
            placeholder="When to take this route. The model reads this."
            onChange={(text) => change({ description: orNothing(text) })}
            className="max-h-60 min-h-14"
          />
        </Labelled>
      )}
      {(stage.goal === undefined || route.when?.trim()) && (
        <fieldset className="flex min-w-0 flex-col gap-1.5">
          <legend className="mb-1.5 font-semibold text-sm">Taken if</legend>
          {route === otherwiseOf(stage) && <Hint>No other route is. With a rule, it is no longer “otherwise”.</Hint>}
          <ConditionEditor value={route.when} subjects={subjects} onChange={(when) => change({ when })} />
        </fieldset>
      )}
      <StagesOnRoute stage={stage} route={route} />
      <div className="flex items-center">
        <IconButton
          icon={ArrowUp}
          size="sm"
          label="Move up"
          disabled={index === 0}
          onClick={() => moveBefore(index - 1)}
        />
        <IconButton
          icon={ArrowDown}
          size="sm"
          label="Move down"
          disabled={isLast}
          onClick={() => moveBefore(index + 2)}
        />
        <span className="flex flex-1 justify-end p-1">
          <RemoveButton name={stageName(route)} onClick={() => edit(removeRoute(stage.uid, route.uid))} />
        </span>
      </div>
    </>
  );
}

function StagesOnRoute({ stage, route }: RouteProps): ReactNode {
  const definition = useDraft((state) => state.structure);
  const edit = useEdit();
  const [isOpen, setOpen] = useState(false);
  const linkTo = (uid: string): Link => ({ outlet: { node: stage.uid, route: route.uid }, inlet: { stage: uid } });
  const onRoute = graphOf(definition)
    .dependentsOf(stage)
    .filter(({ after }) => after?.includes(`${stage.id}.${route.id}`));
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">Leads to</legend>
      <Pills>
        {onRoute.map((other) => (
          <Pill key={other.uid} label={stageName(other)} onRemove={() => edit(disconnect(linkTo(other.uid)))} />
        ))}
        <Menu
          onOpenChange={setOpen}
          trigger={<IconButton icon={Plus} size="sm" label="Put a stage on this route" />}
          items={isOpen ? stageItems(definition, linkTo, (link) => edit(drawEdge(link))) : []}
        />
      </Pills>
    </fieldset>
  );
}

function stageItems(
  definition: AppDefinition,
  linkTo: (uid: string) => Link,
  choose: (link: Link) => void,
): MenuItem[] {
  const items = graphOf(definition).order.flatMap((other) => {
    const link = linkTo(other.uid);
    const { kind } = judgeDrawn(definition, link);
    const label = kind === "loops" ? `Back to ${stageName(other)}` : stageName(other);
    return kind === "refused" ? [] : [{ label, onSelect: () => choose(link) }];
  });
  return (
    orNothing(items) ?? [
      { label: "Drag from its exit to the canvas to add a stage", disabled: true, onSelect: () => {} },
    ]
  );
}
