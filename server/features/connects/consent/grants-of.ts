import type { SkillDescription } from "../../../../shared/app/capabilities.ts";
import type { Stage } from "../../../../shared/app/stage.ts";
import { hostsIn } from "../../../../shared/change/new-reach.ts";
import type { Grant } from "../../../../shared/connects/readiness.ts";
import { isReadMethod } from "../../../platform/outbound/send.ts";
import type { TreeApp } from "./app-tree.ts";
import type { PlacedStage } from "./needs-of.ts";
import { stageUses } from "./stage-uses.ts";

const ASKING = " asking";

/** One person's latest change to a skill. Their next change is another grant. */
export interface SkillEdit extends Grant {
  skill: string;
  writer: string;
  at: string;
}

/** All that a run of this tree could do with what it reads, whichever stage read it. */
export function grantsOf(tree: TreeApp[], skills: readonly SkillDescription[], edits: SkillEdit[]): Grant[] {
  const grants = tree.flatMap(({ definition }) =>
    definition.stages.flatMap((stage) => [
      ...peopleAndApps(stage, tree),
      ...stageUses(definition, stage, skills).flatMap((skill) => skillGrants(stage, skill)),
    ]),
  );
  const sending = new Set(grants.filter(({ sends }) => sends).map(({ key }) => key));
  const byKey = new Map(
    [...grants, ...edits].map(({ key, kind, label }) => [key, { key, kind, label, sends: sending.has(key) }]),
  );
  return [...byKey.values()].filter(({ key }) => !key.endsWith(ASKING) || !byKey.has(key.slice(0, -ASKING.length)));
}

/** What anyone but this person has written in the skills that these stages use. */
export function othersEdits(stages: PlacedStage[], skills: readonly SkillDescription[], userId: string): SkillEdit[] {
  return stages
    .flatMap(({ definition, stage }) => stageUses(definition, stage, skills))
    .flatMap(({ id: skill, writers = [] }) =>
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

function grant(kind: Grant["kind"], subject: string, label: string, asks = false): Grant {
  // As JSON, no subject can end like a key that asks.
  const key = `${kind}:${JSON.stringify(subject)}`;
  return asks ? { key: `${key}${ASKING}`, kind, label: `${label} (you approve each write)` } : { key, kind, label };
}

function peopleAndApps(stage: Stage, tree: TreeApp[]): Grant[] {
  if (stage.stage_type === "human") {
    return (stage.reviewers ?? [])
      .map((email) => email.trim().toLowerCase())
      .map((email) => grant("reviewer", email, email));
  }
  if (stage.stage_type !== "app") return [];
  const row = tree.find(({ appId }) => appId === stage.app_id)?.row;
  return [grant("app", stage.app_id, row ? `${row.name}, by ${row.owner_name}` : "An App that is not shared with you")];
}

function skillGrants(stage: Stage, { id, description, connect, personal, tools }: SkillDescription): Grant[] {
  const asks = stage.approve_writes === true;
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
  const method = stage.stage_type === "tool" ? (stage.arguments.method ?? "GET") : undefined;
  const writes = typeof method !== "string" || !isReadMethod(method);
  if (connect) {
    const hosts = (connect.hosts ?? []).map((origin) => new URL(origin).host).join(", ");
    const read = grant("read", connect.provider, `${connect.name}: Read what you can read at ${hosts}`);
    return writes
      ? [read, grant("write", connect.provider, `${connect.name}: Change what you can change at ${hosts}`, asks)]
      : [read];
  }
  if (id === "http") return hostGrants(stage, writes, asks && writes).map((host) => ({ ...host, sends: writes }));
  const grants = personal
    ? tools.map(({ name }) => grant("skill", `${id} ${name}`, `${id}: ${name}, signed in as you`, asks))
    : [grant("skill", id, `${id}: ${description}`, asks)];
  return grants.map((each) => ({ ...each, sends: tools.some(({ declaredEffect }) => declaredEffect !== "read") }));
}

/** Only a tool stage with a host that is spelled out is held to it. */
function hostGrants(stage: Stage, writes: boolean, asks: boolean): Grant[] {
  const verb = writes ? "Read from and send to" : "Read from";
  const url = stage.stage_type === "tool" ? stage.arguments.url : undefined;
  const fixed = typeof url === "string" && /^https?:\/\/[^/?#\\{\s]+(?:[/?#]|$)/i.exec(url)?.[0];
  const host = fixed && URL.parse(fixed)?.host;
  if (host) return [grant("host", `${writes} ${host}`, `${verb} ${host}`, asks)];
  const text =
    stage.stage_type === "agent"
      ? `${stage.system_prompt ?? ""} ${stage.goal}`
      : stage.stage_type === "script"
        ? stage.script_code
        : "";
  const named = hostsIn(text).filter((name) => !name.includes("{{"));
  return [
    grant("host", `${writes} *`, `${verb} any host, chosen as it runs`, asks),
    ...named.map((name) => grant("host", `${writes} ${name}`, `${verb} ${name}`, asks)),
  ];
}
