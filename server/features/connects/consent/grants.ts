import type { SkillDescription, TableDescription } from "../../../../shared/app/capabilities.ts";
import { callableSkills, type Reach, reachOf } from "../../../../shared/app/reach.ts";
import type { PermissionView } from "../../../../shared/connects/integration.ts";
import type { Grant } from "../../../../shared/connects/readiness.ts";
import { type Group, isGroupId } from "../../../../shared/team/directory.ts";
import type { PlacedStage, TreeApp } from "./app-tree.ts";

const ASKING = " asking";

/** One person's latest change to a skill. Their next change is another grant. */
export interface SkillEdit extends Grant {
  skill: string;
  writer: string;
  at: string;
}

/** All that a run of this tree could do with what it reads, whichever stage read it. Consents store the keys. */
export function grantsOf(
  tree: TreeApp[],
  skills: readonly SkillDescription[],
  edits: SkillEdit[],
  tables: readonly TableDescription[],
  groups: readonly Group[] = [],
): Grant[] {
  const grants = tree.flatMap(({ definition }) =>
    definition.stages.flatMap((stage) => {
      const reach = reachOf(definition, stage, skills);
      return [
        ...reach.reviewers.map((name) => reviewerGrant(name, groups)),
        ...reach.appIds.map((id) => appGrant(id, tree)),
        ...reach.tables.flatMap(({ id, writes }) => {
          const name = tables.find((table) => table.id === id)?.name ?? "that is not shared with you";
          const read = grant("read", `table ${id}`, `The stored table ${name}`);
          return writes ? [read, grant("write", `table ${id}`, read.label, stage.approve_writes)] : [read];
        }),
        ...reach.skills.flatMap((skill) => skillGrants(skill, reach, stage.approve_writes === true)),
      ];
    }),
  );
  const sending = new Set(grants.filter(({ sends }) => sends).map(({ key }) => key));
  const byKey = new Map(
    [...grants, ...edits].map(({ key, kind, label }) => [key, { key, kind, label, sends: sending.has(key) }]),
  );
  return [...byKey.values()].filter(({ key }) => !key.endsWith(ASKING) || !byKey.has(key.slice(0, -ASKING.length)));
}

/** What anyone but this person has written in the skills that these stages use. */
export function othersEdits(stages: PlacedStage[], skills: readonly SkillDescription[], userId: string): SkillEdit[] {
  const used = stages.flatMap(({ definition, stage }) => callableSkills(definition, stage, skills));
  return othersEditsOf(used, userId);
}

export function othersEditsOf(skills: readonly SkillDescription[], userId: string): SkillEdit[] {
  return skills.flatMap(({ id: skill, writers = [] }) =>
    writers
      .filter(({ id }) => id !== userId)
      .map(({ name, at }) => ({
        ...grant("skill", `${skill} saved ${at}`, `${skill}: The latest changes by ${name}`),
        skill,
        writer: name,
        at,
      })),
  );
}

/** Whoever allowed a write outright has allowed it with a question first. */
export function isGranted({ key }: Grant, granted: readonly string[]): boolean {
  return granted.includes(key) || (key.endsWith(ASKING) && granted.includes(key.slice(0, -ASKING.length)));
}

/** It is about a connect, and not about a stored table, a host or the like. */
export function isPermission({ key }: Grant): boolean {
  return /^(read|write):"(?!table )/.test(key);
}

/** Whether `granted` lets a stage call the tools of one of a provider's permissions. */
export function grantsPermission(granted: readonly Grant[], provider: string, { id, effect }: PermissionView): boolean {
  // A service of the admin's own has no id in its keys.
  const keys = [`${provider} ${id}`, provider].map((subject) => grant(effect, subject, "").key);
  return granted.some(({ key }) => keys.some((wanted) => key === wanted || key === `${wanted}${ASKING}`));
}

export function grant(kind: Grant["kind"], subject: string, label: string, asks = false): Grant {
  // As JSON, no subject can end like a key that asks.
  const key = `${kind}:${JSON.stringify(subject)}`;
  return asks ? { key: `${key}${ASKING}`, kind, label: `${label} (you approve each write)` } : { key, kind, label };
}

function reviewerGrant(name: string, groups: readonly Group[]): Grant {
  if (!isGroupId(name)) return grant("reviewer", name, name);
  const group = groups.find(({ id }) => id === name);
  return grant("reviewer", name, group ? `Whoever is in the group ${group.name}` : "A group that was deleted");
}

function appGrant(id: string, tree: TreeApp[]): Grant {
  const row = tree.find(({ appId }) => appId === id)?.row;
  return grant("app", id, row ? `${row.name}, by ${row.owner_name}` : "An App that is not shared with you");
}

function skillGrants(skill: SkillDescription, reach: Reach, asks: boolean): Grant[] {
  const { id, description, connect, personal, tools } = skill;
  const writes = reach.mayWrite;
  if (connect?.permission) {
    const { effect, label } = connect.permission;
    return [
      grant(
        effect,
        `${connect.provider} ${connect.permission.id}`,
        `${connect.name}: ${label}`,
        asks && effect === "write",
      ),
    ];
  }
  if (connect) {
    const hosts = (connect.hosts ?? []).map((origin) => new URL(origin).host).join(", ");
    const read = grant("read", connect.provider, `${connect.name}: Read what you can read at ${hosts}`);
    return writes
      ? [read, grant("write", connect.provider, `${connect.name}: Change what you can change at ${hosts}`, asks)]
      : [read];
  }
  if (id === "http") return hostGrants(reach, asks && writes).map((host) => ({ ...host, sends: writes }));
  const grants = personal
    ? tools.map(({ name }) => grant("skill", `${id} ${name}`, `${id}: ${name}, signed in as you`, asks))
    : [grant("skill", id, `${id}: ${description}`, asks)];
  return grants.map((each) => ({ ...each, sends: tools.some(({ declaredEffect }) => declaredEffect !== "read") }));
}

/** Only a tool stage with a host that is spelled out, or is a variable, is held to it. */
function hostGrants({ call, chosen, mayWrite }: Reach, asks: boolean): Grant[] {
  const verb = mayWrite ? "Read from and send to" : "Read from";
  const at = (host: string, shown = host): Grant => grant("host", `${mayWrite} ${host}`, `${verb} ${shown}`, asks);
  if (call?.fixedHost) return [at(call.fixedHost)];
  // By its name, so that an admin can move a service without stopping all that runs unattended.
  if (call?.hostVariable)
    return [
      at(`vars.${call.hostVariable} variable`, `the address that admins keep in the variable ${call.hostVariable}`),
    ];
  const named = chosen?.hosts.filter((host) => !host.includes("{{")) ?? [];
  return [at("*", "any host, chosen as it runs"), ...named.map((host) => at(host))];
}
