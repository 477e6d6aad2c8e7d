import { kindOf, routesOf, takesChangeRequests } from "../../kinds/registry.ts";
import { keepsNewRows } from "../../kinds/tool/data-tools.ts";
import type { DataType } from "../data-type.ts";
import type { AppDefinition } from "../definition.ts";
import { typesOf } from "../fit.ts";
import { frameOf, framesOf, groupsBetween } from "../frames.ts";
import { graphOf } from "../graph.ts";
import { elementOf, isBatched, keepableColumns } from "../loop-items.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import { portType } from "../port-types.ts";
import type { Fix } from "../problem.ts";
import { ownForEach, parseAfter, REMOVED_ROUTE, type Stage, stageName } from "../stage.ts";
import { error, type Finding, warning } from "./finding.ts";
import { endingAt } from "./frames.ts";

export function* afterFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  const { byId } = graphOf(definition);
  for (const [index, entry] of (stage.after ?? []).entries()) {
    const { stage: id, route } = parseAfter(entry);
    const [source, at] = [byId.get(id), ["after", index]];
    const routes = routesOf(source).map((each) => each.id);
    if (route && !routes.includes(route)) {
      const named = entry === REMOVED_ROUTE ? "a route that" : `the route ${stageName({ id: route })}, which`;
      const routers = definition.stages.filter((other) => routesOf(other).some((each) => each.id === route));
      const candidates = source ? routes : routers.map((other) => other.id);
      const nearest = nearestName(source ? route : id, candidates);
      const message = `${stageName(stage)} is on ${named} has been removed.${didYouMean(nearest) || " Put it on another route, or delete it."}`;
      yield error("unknown_route", at, message, { fix: { kind: "leave_lost_routes", stage: stage.uid } });
    } else if (!source) {
      const others = [...byId.keys()].filter((other) => other !== stage.id);
      const message = `${stageName(stage)} waits for \`${id}\`, but there is no such stage.`;
      yield error("unknown_stage", at, message + didYouMean(nearestName(id, others)));
    } else if (route) {
      const [group] = groupsBetween(definition, source, frameOf(definition, stage));
      if (!group) continue;
      const message = `${stageName(source)} chooses a route for each item, but ${stageName(stage)} comes after all the items. Take the items through it too.`;
      yield error("route_outside_group", at, message, { fix: endingAt(group, stage) });
    }
  }
}

export function* forEachFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  if (!stage.for_each) return;
  const { over } = stage.for_each;
  const name = stageName(stage);
  const port = stage.artifact_inputs.find(({ id }) => id === over);
  const type = port && portType(definition, port);
  const jsonTypes = typesOf(type?.schema ?? {});
  const element = elementOf(type);
  const isList = element === "item" ? jsonTypes.length === 0 || jsonTypes.includes("array") : element !== undefined;
  if (!port) {
    const hint = didYouMean(
      nearestName(
        over,
        stage.artifact_inputs.map(({ id }) => id),
      ),
    );
    yield error(
      "unknown_port",
      ["for_each", "over"],
      `${name} repeats over \`${over}\`, which is not one of its ports.${hint}`,
    );
  } else if (type && !isList) {
    const message = `${name} repeats over \`${over}\`, which is not a csv table, a JSON array or a field of many files.`;
    yield error("not_a_list", ["for_each", "over"], message, { port: port.uid });
  } else if (type) {
    if (type.multiple) yield* fileLoopFindings(stage);
    yield* keptColumnFindings(stage, type);
  }
  for (const [index, { id, uid, format }] of stage.artifact_defs.entries()) {
    if ((format !== "image" && format !== "file") || !ownForEach(stage)) continue;
    const message = `${name} runs once for each item, and results of the format ${format} cannot be gathered into one \`${id}\`.`;
    yield error("ungatherable_artifact", ["artifact_defs", index, "format"], message, { artifact: uid });
  }
}

function* fileLoopFindings(stage: Stage): Iterable<Finding> {
  const name = stageName(stage);
  if (isBatched(stage.for_each)) {
    const message = `${name} takes files one at a time, so that one which cannot be read fails alone. Remove the batch size.`;
    yield error("batch_of_files", ["for_each", "batch_size"], message);
  }
  if (kindOf(stage).waitsForPerson) {
    const message = `${name} cannot repeat over files. Have a stage make a row from each, and review those: a row opens its file.`;
    yield error("review_of_files", ["for_each", "over"], message);
  }
}

function* keptColumnFindings(stage: Stage, source: DataType): Iterable<Finding> {
  const { over, keep_columns: kept = [] } = stage.for_each ?? {};
  const name = stageName(stage);
  const known = keepableColumns(source).map((column) => column.name);
  for (const [index, column] of kept.entries()) {
    if (known.length === 0 || known.includes(column)) continue;
    const at = ["for_each", "keep_columns", index];
    const hint = didYouMean(nearestName(column, known));
    // A table may hold more columns than it declares.
    yield source.multiple
      ? error("unknown_column", at, `${name} keeps \`${column}\`, but a file has only \`${known.join()}\`.`)
      : warning("unknown_column", at, `${name} keeps \`${column}\`, which \`${over}\` does not declare.${hint}`);
  }
  if (kept.length > 0 && !ownForEach(stage) && isBatched(stage.for_each)) {
    const message = `${name} takes batches through several stages, so a result's rows cannot be matched to the kept columns. Remove the batch size, or keep none.`;
    yield error("kept_in_batches", ["for_each", "keep_columns"], message);
  } else if (kept.length > 0 && ownForEach(stage) && !stage.artifact_defs.some(({ format }) => format === "csv")) {
    yield warning(
      "nowhere_to_keep",
      ["for_each", "keep_columns"],
      `${name} keeps columns, but produces no table to copy them into.`,
    );
  }
}

/** A review that stands beside the other stages looks like a safeguard, and they run on without it. */
export function* looseReviewFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  if (!kindOf(stage).waitsForPerson || definition.stages.length === 1) return;
  const graph = graphOf(definition);
  const ties = [stage.artifact_inputs, stage.artifact_defs, graph.dependenciesOf(stage), graph.dependentsOf(stage)];
  if (ties.some((list) => list.length > 0)) return;
  const message = `${stageName(stage)} has nothing to review, and no stage waits for it. Drag an edge to it.`;
  yield warning("loose_review", ["artifact_inputs"], message);
}

/** A row is new once, so the round that follows a request for changes would have none to work on. */
export function* newRowsFindings(definition: AppDefinition, stage: Stage): Iterable<Finding> {
  const frames = keepsNewRows(stage) ? framesOf(definition).around(stage) : [];
  const review = frames.find(({ kind, last }) => kind === "loop" && takesChangeRequests(last))?.last;
  if (!review) return;
  const next = graphOf(definition)
    .dependentsOf(stage)
    .find((each) => each !== review);
  const message = `${stageName(stage)} runs again when ${stageName(review)} asks for changes, and its rows are no longer new by then. Start the loop after it.`;
  const fix: Fix = {
    kind: "set_loop",
    stage: review.uid,
    from: next?.uid,
    name: next && stageName(next),
    narrows: true,
  };
  yield warning("new_rows_in_loop", ["tool"], message, { fix });
}
