import type { StageOf } from "../../app/stage.ts";
import { error, type Finding, warning } from "../../app/validation/finding.ts";
import { type Directory, isGroupId, normalName } from "../../team/directory.ts";
import type { RuleContext } from "../kind.ts";

type Review = StageOf<"human">;

export function* reviewerFindings(stage: Review, { name, capabilities }: RuleContext): Iterable<Finding> {
  for (const key of ["reviewers", "pass_on_to"] as const) {
    for (const [index, written] of (stage[key] ?? []).entries()) {
      const at = [key, index];
      if (!isGroupId(written) && !/^[^\s@]+@[^\s@]+$/.test(written)) {
        const message = `A reviewer of ${name} is named by email or by a group's id, and "${written}" is neither.`;
        yield error("bad_reviewer", at, message);
      } else if (capabilities?.directory) {
        const check = isGroupId(written) ? groupFindings : memberFindings;
        yield* check({ stage, name, at, named: normalName(written) }, capabilities.directory);
      }
    }
  }
  yield* timingFindings(stage, name);
}

interface Naming {
  stage: Review;
  name: string;
  at: Finding["at"];
  named: string;
}

// Whoever has gone since the App was saved is only a warning, since others stand in for them.

function* memberFindings(naming: Naming, { members, former_members }: Directory): Iterable<Finding> {
  const { stage, name, at, named } = naming;
  if (members.some(({ email }) => email === named)) return;
  const former = former_members.find(({ email }) => email === named);
  if (!former) {
    const message = `${named} is not a member of this workspace. Check the address, or ask an admin to invite them.`;
    yield error("unknown_reviewer", at, message, removal(naming));
  } else if (former.heir) {
    const { email, name: heir } = former.heir;
    yield warning(
      "removed_reviewer",
      at,
      `${name} names ${former.name}, who was removed. ${heir} stands in for them.`,
      {
        fix: { kind: "replace_reviewer", stage: stage.uid, from: named, to: [email], label: `Name ${heir}` },
      },
    );
  } else {
    const message = `${name} names ${former.name}, who was removed. ${advice(naming)}`;
    yield warning("removed_reviewer", at, message, removal(naming));
  }
}

function* groupFindings(naming: Naming, { groups, deleted_groups }: Directory): Iterable<Finding> {
  const { name, at, named } = naming;
  const group = groups.find(({ id }) => id === named);
  const deleted = deleted_groups.find(({ id }) => id === named);
  if (deleted) {
    const message = `${name} names the group ${deleted.name}, which was deleted. ${advice(naming)}`;
    yield warning("deleted_group", at, message, removal(naming));
  } else if (!group) {
    const message = `${name} names a group that this workspace does not have. Choose another.`;
    yield error("unknown_group", at, message, removal(naming));
  } else if (group.members.length === 0) {
    const message = `${name} names the group ${group.name}, which is empty. An admin can add people in Settings → Groups.`;
    yield warning("empty_group", at, message);
  }
}

function isOnlyReviewer({ stage: { reviewers = [] }, named }: Naming): boolean {
  return reviewers.length > 0 && reviewers.every((each) => normalName(each) === named);
}

function advice(naming: Naming): string {
  return isOnlyReviewer(naming)
    ? "Until you choose another reviewer, it goes to the App's editors, or else to the admins."
    : "The review goes on without them.";
}

/** Never of the only reviewer, since one click would then leave the review to the runner. */
function removal(naming: Naming): Pick<Finding, "fix"> {
  if (isOnlyReviewer(naming)) return {};
  return { fix: { kind: "replace_reviewer", stage: naming.stage.uid, from: naming.named, to: [], label: "Remove" } };
}

function* timingFindings(stage: Review, name: string): Iterable<Finding> {
  const { pass_on_after_ms: after, pass_on_to: to = [], remind_every_ms: every, gate_timeout_ms: limit } = stage;
  if (after !== undefined && to.length === 0)
    yield error("pass_on_to_nobody", ["pass_on_to"], `Choose whom ${name} is passed on to.`);
  if (after === undefined && to.length > 0)
    yield error("pass_on_never", ["pass_on_after_ms"], `Say after how long ${name} is passed on.`);
  if (limit === undefined) return;
  const tooLate = (what: string): string =>
    `${name} would ${what} only after its time to answer has run out. Make that sooner, or allow more time.`;
  if (after !== undefined && after >= limit)
    yield error("pass_on_too_late", ["pass_on_after_ms"], tooLate("be passed on"));
  if (every !== undefined && every >= limit) yield warning("reminder_too_late", ["remind_every_ms"], tooLate("remind"));
}
