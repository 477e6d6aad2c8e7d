import type { AppDefinition } from "../app/definition.ts";
import { passedPorts } from "../app/port-types.ts";
import { asFrom, FORM, type Port, REMOVED_ROUTE, type Stage, sourcesOf } from "../app/stage.ts";
import { routesOf } from "../kinds/registry.ts";
import { memoize } from "../memoize.ts";

// Patches and merges work on a linked copy of an App, in which whatever names a stage, an artifact, a route or a port
// holds `#uid` in place of an id. An edge then stays attached to its source, whatever that is called by the time the edit arrives.
// A reference that names nothing stays as it was written.

const MARK = "#";

type Spelling = (reference: string) => string | undefined;

export const link: (definition: AppDefinition) => AppDefinition = memoize((definition) => {
  const links = new Map(namesIn(definition).map(([target, name]) => [name, target]));
  const stages = definition.stages.map((stage) =>
    respell(
      stage,
      (name) => links.get(name) ?? name,
      (id) => {
        const port = stage.artifact_inputs.find((candidate) => candidate.id === id);
        return port ? MARK + port.uid : id;
      },
    ),
  );
  return { ...definition, stages };
});

/**
 * Writes links as ids again. An edge whose source is gone goes with it, unless one of `earlier` knew that source: the
 * edge then keeps its last name, for validation to report. An edge from a route always stays, or its stage would run
 * every time. It has the name that it had in `before`.
 */
export function unlink(linked: AppDefinition, earlier: AppDefinition[] = [], before = linked): AppDefinition {
  const names = new Map([...earlier, linked].flatMap(namesIn));
  const nameOf: Spelling = (reference) => (reference.startsWith(MARK) ? names.get(reference) : reference);
  if (linked.stages.some((stage) => hasLoosePort(stage, nameOf))) {
    // A review's lost port is a lost artifact too, so the stages after it are looked at again.
    return unlink({ ...linked, stages: linked.stages.map((stage) => dropLoosePorts(stage, nameOf)) }, earlier, before);
  }
  const keepingRoutes = (stage: Stage): Stage => {
    const isLost = (entry: string): boolean => entry.includes(".") && nameOf(entry) === undefined;
    if (!stage.after?.some(isLost)) return stage;
    const old = new Map(namesIn(before));
    return { ...stage, after: stage.after.map((entry) => (isLost(entry) ? (old.get(entry) ?? REMOVED_ROUTE) : entry)) };
  };
  const stages = linked.stages.map((stage) =>
    respell(keepingRoutes(stage), nameOf, (over) =>
      over.startsWith(MARK) ? stage.artifact_inputs.find(({ uid }) => MARK + uid === over)?.id : over,
    ),
  );
  return { ...linked, stages };
}

/** Each thing that `from` or `after` can name, as its link and its name. */
function namesIn({ input_schema, stages }: AppDefinition): [string, string][] {
  const names = input_schema.map(({ uid, id }): [string, string] => [`${MARK}.${uid}`, `${FORM}.${id}`]);
  for (const stage of stages) {
    names.push([MARK + stage.uid, stage.id]);
    for (const { uid, id } of [...passedPorts(stage), ...stage.artifact_defs, ...routesOf(stage)]) {
      names.push([`${MARK}${stage.uid}.${uid}`, `${stage.id}.${id}`]);
    }
  }
  return names;
}

function hasLoosePort(stage: Stage, nameOf: Spelling): boolean {
  return stage.artifact_inputs.some((port) => isLoose(port, nameOf));
}

function dropLoosePorts(stage: Stage, nameOf: Spelling): Stage {
  return { ...stage, artifact_inputs: stage.artifact_inputs.filter((port) => !isLoose(port, nameOf)) };
}

function isLoose(port: Port, nameOf: Spelling): boolean {
  return sourcesOf(port).every((from) => nameOf(from) === undefined);
}

function respell(stage: Stage, spellSource: Spelling, spellPort: Spelling): Stage {
  const respelled = { ...stage };
  respelled.artifact_inputs = stage.artifact_inputs.map((port) => ({
    ...port,
    from: asFrom(sourcesOf(port).flatMap((from) => spellSource(from) ?? [])),
  }));
  if (stage.after) respelled.after = stage.after.flatMap((source) => spellSource(source) ?? []);
  if (stage.for_each) {
    const { through: last, ...rest } = stage.for_each;
    const [over, through] = [spellPort(rest.over), last === undefined ? undefined : spellSource(last)];
    if (over === undefined) delete respelled.for_each;
    else respelled.for_each = { ...rest, over, ...(through !== undefined && { through }) };
  }
  if (stage.repeat) {
    const from = spellSource(stage.repeat.from);
    if (from === undefined) delete respelled.repeat;
    else respelled.repeat = { ...stage.repeat, from };
  }
  return respelled;
}
