import { childAppOf } from "../../kinds/registry.ts";
import type { Capabilities } from "../capabilities.ts";
import { type ConnectRef, refersTo, spellOut } from "../connect-ref.ts";
import { didYouMean, nearestName } from "../nearest-name.ts";
import { type Stage, stageName } from "../stage.ts";
import { error, type Finding, type Segments, warning } from "./finding.ts";

/** A warning, since the App may be on its way to a server that has the provider. */
export function* unknownConnectFindings(
  refs: readonly ConnectRef[] | undefined,
  at: Segments,
  { skills }: Capabilities,
): Iterable<Finding> {
  const connects = skills.flatMap(({ connect }) => connect ?? []);
  for (const [index, ref] of (refs ?? []).entries()) {
    if (connects.some((connect) => refersTo(ref, connect))) continue;
    const { type, id } = spellOut(ref);
    const known = new Set(
      connects.flatMap(({ provider, category }) => (type === "category" ? category : provider) ?? []),
    );
    const hint = didYouMean(nearestName(id, known)) || ` It has: ${[...known].join(", ") || "none"}.`;
    const what = type === "category" ? "category of connects" : "connect";
    yield warning("unknown_connect", [...at, index], `This server has no ${what} \`${id}\`.${hint}`);
  }
}

/** An error, because its author would believe that writes are guarded. */
export function* approvalFindings(stage: Stage): Iterable<Finding> {
  if (!stage.approve_writes || !childAppOf(stage)) return;
  yield error(
    "approval_not_inherited",
    ["approve_writes"],
    `${stageName(stage)} calls no tool itself. Set \`approve_writes\` on the stages of the App that it runs.`,
  );
}
