import type { AppDefinition } from "../../../shared/app/definition.ts";
import { outputsOf, passedPorts } from "../../../shared/app/port-types.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { ok, type Result, refused } from "../../../shared/result.ts";
import { type Deposit, deposit, readContent, redeposit } from "../../kernel/run-artifacts.ts";
import { conform, type StoredContent } from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";

/**
 * Offers pinned content as a stage's artifacts of today. It is matched by uid, and read
 * only where the stage now declares something that it could break. The issues are reasons, as phrases.
 */
export async function refit(
  db: Db,
  definition: AppDefinition,
  stage: Stage,
  stored: (StoredContent & { def_uid: string })[],
): Promise<Result<Deposit[], string>> {
  const deposits: Deposit[] = [];
  const reasons: string[] = [];
  for (const def of outputsOf(definition, stage)) {
    const found = stored.find(({ def_uid }) => def_uid === def.uid);
    if (!found) {
      const mayBeAbsent = passedPorts(stage).some(({ uid }) => uid === def.uid);
      if (!mayBeAbsent) reasons.push(`It now produces the artifact "${def.id}", which it did not then.`);
    } else if (found.format === def.format && !def.columns && !def.schema) {
      deposits.push(redeposit(found, def));
    } else {
      const checked = await conform(await readContent(db, found), def);
      if (checked.ok) deposits.push(await deposit(db, def, checked.value));
      else
        reasons.push(
          `The artifact "${def.id}" does not match what the stage now declares.`,
          ...checked.issues.map(({ message }) => message),
        );
    }
  }
  return reasons.length > 0 ? refused(...reasons) : ok(deposits);
}
