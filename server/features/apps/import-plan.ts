import { z } from "zod";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { ChildApp } from "../../../shared/app/export-text.ts";
import { COPY, type ImportNeed } from "../../../shared/app/import-needs.ts";
import { peopleNamedBy, replacePeopleOf } from "../../../shared/app/named-people.ts";
import { tablesReachedBy } from "../../../shared/app/reach.ts";
import { readDefinition } from "../../../shared/app/read-definition.ts";
import { type Stage, stageName } from "../../../shared/app/stage.ts";
import { variablesInChecks, variablesReadBy } from "../../../shared/app/variable-reads.ts";
import { isRecord } from "../../../shared/json.ts";
import { appsRunBy, childAppOf, modelCallOf, reviewOf, scriptOf, toolCallOf } from "../../../shared/kinds/registry.ts";
import { storeToolOf, tablesSpelledIn } from "../../../shared/kinds/tool/store/store-tools.ts";
import { formatPath, type Issue, ok, type Result } from "../../../shared/result.ts";
import { isGroupId, normalName } from "../../../shared/team/directory.ts";
import { type Variables, variablesSchema } from "../../../shared/variables.ts";
import { newId } from "../../platform/db/index.ts";
import { loadDirectory } from "../groups/index.ts";
import { describeTables } from "../stored-tables/index.ts";
import { readVariables } from "../variables/index.ts";
import type { Caller } from "./access.ts";
import { findOpenApp, MOST_CHILDREN } from "./export-app.ts";

const extrasSchema = z.object({
  child_apps: z
    .array(
      z.strictObject({
        app_id: z.string().min(1),
        app_version: z.int32().min(1).optional(),
        unpinned: z.boolean().optional(),
        definition: z.unknown(),
      }),
    )
    .max(MOST_CHILDREN, `A file brings up to ${MOST_CHILDREN} child Apps.`)
    .default([]),
  replacements: z.record(z.string(), z.string().min(1).nullable()).default({}),
  variables: variablesSchema.default({}),
});

/** A definition, and where the file has it. */
export interface Placed {
  /** Empty for the App itself. */
  path: string;
  definition: AppDefinition;
}

export interface ImportRequest {
  root: AppDefinition;
  children: (ChildApp & Placed)[];
  /** Null takes a reviewer out. */
  replacements: Map<string, string | null>;
  variables: Variables;
}

export function issueWithin<Found extends Issue>(path: string, name: string, issue: Found): Found {
  if (!path) return issue;
  return { ...issue, path: [path, issue.path].filter(Boolean).join("."), message: `In ${name}: ${issue.message}` };
}

/** A file as Export wrote it, with any answers beside its keys. */
export function readImport(body: unknown): Result<ImportRequest> {
  const { child_apps, replacements, variables, ...document } = isRecord(body) ? body : {};
  const root = readDefinition(isRecord(body) ? document : body);
  if (!root.ok) return root;
  const extras = extrasSchema.safeParse({ child_apps, replacements, variables });
  if (!extras.success)
    return { ok: false, issues: extras.error.issues.map(({ path, message }) => ({ path: formatPath(path), message })) };
  const children: ImportRequest["children"] = [];
  for (const [index, child] of extras.data.child_apps.entries()) {
    const path = `child_apps[${index}].definition`;
    const read = readDefinition(child.definition);
    if (!read.ok) return { ok: false, issues: read.issues.map((issue) => issueWithin(path, "a child App", issue)) };
    children.push({ ...child, path, definition: read.value, unpinned: child.unpinned ?? !child.app_version });
  }
  const given = Object.entries(extras.data.replacements).map(
    ([from, to]) => [from.includes("@") ? normalName(from) : from, to] as const,
  );
  return ok({ root: root.value, children, replacements: new Map(given), variables: extras.data.variables });
}

export interface ImportPlan {
  /** With every answer in place, as are the copies. */
  root: AppDefinition;
  /** The child Apps to make. The last of its versions is what an unpinned stage runs. */
  copies: { id: string; versions: Placed[] }[];
  needs: ImportNeed[];
  /** Answers that fit nothing. */
  issues: Issue[];
}

/** What the import would make, and what it asks for. Only a child App that is copied is looked into. */
export async function planImport(caller: Caller, request: ImportRequest): Promise<ImportPlan> {
  const { root, replacements } = request;
  const { copies, needs } = await planChildren(caller, request);
  const definitions = [
    root,
    ...[...copies.values()].flatMap(({ versions }) => versions.map((each) => each.definition)),
  ];
  const rewired = (definition: AppDefinition): AppDefinition => ({
    ...definition,
    stages: definition.stages.map((stage) => rewire(stage, replacements, copies)),
  });
  return {
    root: rewired(root),
    copies: [...copies.values()].map(({ id, versions }) => ({
      id,
      versions: versions.map(({ path, definition }) => ({ path, definition: rewired(definition) })),
    })),
    needs: [...needs, ...(await otherNeeds(caller, request, definitions))],
    issues: strayAnswers(request),
  };
}

interface Copy {
  id: string;
  versions: ImportRequest["children"];
}

/** By default an App that is here already is used as it is, and any other is made from its copy. */
async function planChildren(
  { db, actor }: Caller,
  { root, children, replacements }: ImportRequest,
): Promise<{ copies: Map<string, Copy>; needs: ImportNeed[] }> {
  const copies = new Map<string, Copy>();
  const needs: ImportNeed[] = [];
  const met = new Set<string>();
  const parents = [root];
  // The loop also visits what it adds.
  for (const { stages } of parents) {
    for (const { app_id: id } of stages.flatMap(appsRunBy)) {
      if (!id.trim() || met.has(id)) continue;
      met.add(id);
      const here = await findOpenApp(db, actor, id);
      const versions = children
        .filter(({ app_id }) => app_id === id)
        .sort((a, b) => Number(a.unpinned) - Number(b.unpinned) || (a.app_version ?? 0) - (b.app_version ?? 0));
      const has_copy = versions.length > 0;
      const isWhole = here && versions.every(({ app_version = 0 }) => app_version <= here.current_version);
      const replacement = replacements.get(id) ?? (isWhole ? id : has_copy ? COPY : null);
      if (replacement === COPY && has_copy) {
        copies.set(id, { id: newId("app"), versions });
        parents.push(...versions.map(({ definition }) => definition));
      }
      if (here && !has_copy) continue;
      const name = versions.at(-1)?.definition.name ?? null;
      needs.push({
        kind: "app",
        id,
        name,
        used_by: [],
        is_required: true,
        is_open: !replacement,
        has_copy,
        replacement,
      });
    }
  }
  const users = usersIn(parents, (_, stage) => appIdsOf(stage));
  return { copies, needs: needs.map((need) => ({ ...need, used_by: users.get(need.id) ?? [] })) };
}

type Namer = (definition: AppDefinition, stage: Stage) => string[];

const appIdsOf = (stage: Stage): string[] => appsRunBy(stage).map(({ app_id }) => app_id);
const tablesOf: Namer = (definition, stage) => tablesReachedBy(definition, stage).map(({ id }) => id);
const peopleOf: Namer = (_, stage) => peopleNamedBy(stage);

/** For each thing that is named, the stages that name it. The first definition is the App's own. */
function usersIn(definitions: AppDefinition[], named: Namer): Map<string, string[]> {
  const users = new Map<string, Set<string>>();
  for (const [index, definition] of definitions.entries()) {
    for (const stage of definition.stages) {
      const user = index === 0 ? stageName(stage) : `${stageName(stage)} in ${definition.name}`;
      const review = reviewOf(stage);
      const isIn = (id: string, names: string[] = []): boolean => names.map(normalName).includes(id);
      for (const id of named(definition, stage)) {
        const isNextInLine = isIn(id, review?.pass_on_to) && !isIn(id, review?.reviewers);
        users.set(id, (users.get(id) ?? new Set<string>()).add(isNextInLine ? `${user} (to pass on to)` : user));
      }
    }
  }
  return new Map([...users].map(([id, names]) => [id, [...names]]));
}

function variableUsers(definitions: AppDefinition[]): Map<string, string[]> {
  const users = usersIn(definitions, (definition, stage) => variablesReadBy(definition, stage).names);
  for (const definition of definitions)
    for (const name of variablesInChecks(definition))
      users.set(name, [...(users.get(name) ?? []), `the checks of ${definition.name}`]);
  return users;
}

async function otherNeeds(
  { db, actor }: Caller,
  { replacements, variables }: ImportRequest,
  definitions: AppDefinition[],
): Promise<ImportNeed[]> {
  const { members, groups, former_members, deleted_groups } = await loadDirectory(db);
  const people = new Set([...members.map(({ email }) => email), ...groups.map(({ id }) => id)]);
  const gone = new Set([...former_members.map(({ email }) => email), ...deleted_groups.map(({ id }) => id)]);
  const tables = new Set((await describeTables(db, actor)).map(({ id }) => id));
  const defined = new Set(Object.keys(await readVariables(db)));

  const lacking = (users: Map<string, string[]>, known: Set<string>): Omit<ImportNeed, "kind">[] =>
    [...users]
      .filter(([id]) => !known.has(id))
      .map(([id, used_by]) => ({
        ...{ id, name: null, used_by, is_required: false, has_copy: false },
        ...{ is_open: !replacements.has(id), replacement: replacements.get(id) ?? null },
      }));
  return [
    ...lacking(usersIn(definitions, peopleOf), people).map(
      (need): ImportNeed => ({
        ...need,
        kind: isGroupId(need.id) ? "group" : "reviewer",
        is_required: !gone.has(need.id),
      }),
    ),
    ...lacking(usersIn(definitions, tablesOf), tables).map((need): ImportNeed => ({ ...need, kind: "table" })),
    ...lacking(variableUsers(definitions), defined).map(
      (need): ImportNeed => ({
        ...need,
        kind: "variable",
        is_open: !Object.hasOwn(variables, need.id),
        replacement: null,
      }),
    ),
  ];
}

/** A misspelt key would otherwise leave in place the very thing that it was meant to replace. */
function strayAnswers({ root, children, replacements, variables }: ImportRequest): Issue[] {
  const all = [root, ...children.map(({ definition }) => definition)];
  const [people, read] = [usersIn(all, peopleOf), variableUsers(all)];
  const others = usersIn(all, (definition, stage) => [...appIdsOf(stage), ...tablesOf(definition, stage)]);
  const faultOf = (from: string, to: string | null): string | undefined => {
    if (people.has(from)) return undefined;
    if (!others.has(from)) return `The file names no reviewer, group, App or table \`${from}\`.`;
    if (to === null) return `Only a reviewer can be left out. Say what takes the place of \`${from}\`.`;
    const lacksCopy = to === COPY && !children.some(({ app_id }) => app_id === from);
    return lacksCopy ? `The file has no copy of \`${from}\`.` : undefined;
  };
  return [
    ...[...replacements].flatMap(([from, to]) => {
      const message = faultOf(from, to);
      return message ? { path: formatPath(["replacements", from]), message } : [];
    }),
    ...Object.keys(variables)
      .filter((name) => !read.has(name))
      .map((name) => ({ path: `variables.${name}`, message: `The file uses no variable \`${name}\`.` })),
  ];
}

function rewire(written: Stage, replacements: ImportRequest["replacements"], copies: Map<string, Copy>): Stage {
  const other = (id: string): string => copies.get(id)?.id ?? replacements.get(id) ?? id;
  const people = peopleNamedBy(written).filter((name) => replacements.has(name));
  let stage = replacePeopleOf(written, new Map(people.map((name) => [name, [replacements.get(name) ?? []].flat()])));
  if ("apps" in stage && stage.apps) stage = { ...stage, apps: [...new Set(stage.apps.map(other))] };
  if ("tables" in stage && stage.tables) stage = { ...stage, tables: [...new Set(stage.tables.map(other))] };

  const child = childAppOf(stage);
  if (child && other(child.app_id) !== child.app_id) {
    // A copy numbers its versions from 1, and another App's numbers mean nothing here.
    const { app_version: pinned, ...rest } = child;
    const versions = copies.get(child.app_id)?.versions;
    const index = versions?.findIndex(({ app_version }) => app_version === pinned) ?? -1;
    const app_version = pinned && versions && (index < 0 ? versions.length + 1 : index + 1);
    return { ...rest, app_id: other(child.app_id), ...(app_version && { app_version }) };
  }
  const call = toolCallOf(stage);
  if (call && storeToolOf(call) && typeof call.arguments.table === "string")
    return { ...call, arguments: { ...call.arguments, table: other(call.arguments.table) } };

  const respell = (text: string): string => {
    const spelled = new Set(tablesSpelledIn(text));
    return spelled.size > 0 ? text.replace(/\w+/g, (word) => (spelled.has(word) ? other(word) : word)) : text;
  };
  const script = scriptOf(stage);
  if (script) return { ...script, script_code: respell(script.script_code) };
  const agent = modelCallOf(stage);
  // A route that a model chooses only poses as an agent, and uses no table.
  if (agent !== stage) return stage;
  const { goal, system_prompt } = agent;
  return { ...agent, goal: respell(goal), ...(system_prompt && { system_prompt: respell(system_prompt) }) };
}
