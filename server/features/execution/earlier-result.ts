import { outputsOf } from "../../../shared/app/port-types.ts";
import type { Stage } from "../../../shared/app/stage.ts";
import { childAppOf, kindOf, modelCallOf } from "../../../shared/kinds/registry.ts";
import { type Deposit, findArtifacts, redeposit } from "../../kernel/run-artifacts.ts";
import { type Resource, type StageRow, WHOLE_STAGE } from "../../kernel/tables.ts";
import type { Tool } from "../../kernel/tool.ts";
import type { Shift } from "../../kernel/unit.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { type CheckCase, findCheckedStage, noteUses } from "../checks/checked-runs.ts";
import { basisOf, loadContents, skillsUsedBy } from "../reruns/basis.ts";
import { secondModelsIn } from "../reruns/workspace.ts";
import { findCheckCase } from "./check-case.ts";

/**
 * A stage in a check, which may take its result from an earlier check and leaves its own for later ones. What it read
 * from outside belongs to one occasion: a check run together with the other side of its comparison.
 */
export class CheckedStage {
  /** For the stage to run with. It notices a read from outside, the only call that a dry run makes. */
  readonly shift: Shift;
  readonly #stage: Stage;
  readonly #check: CheckCase;
  readonly #lastingKey: string;
  readonly #occasionKey: string;
  #hasReadOutside: boolean;

  private constructor(shift: Shift, stage: Stage, check: CheckCase, key: string) {
    this.#stage = stage;
    this.#check = check;
    this.#lastingKey = key;
    this.#occasionKey = fingerprint([key, check.compared_with ?? check.check_run_id]);
    const tools = skillsUsedBy(shift.definition, stage, shift.skills).flatMap((skill) => skill.tools);
    // What it called under an earlier claim is not seen here.
    this.#hasReadOutside = shift.hold.row.claim > 1 && tools.some(({ isPure }) => !isPure);
    const watched = (tool: Tool): Tool => ({
      ...tool,
      call: (made) => {
        this.#hasReadOutside ||= !tool.isPure;
        return tool.call(made);
      },
    });
    this.shift = { ...shift, skills: shift.skills.map((skill) => ({ ...skill, tools: skill.tools.map(watched) })) };
  }

  /** Nothing outside a check. A review costs nothing, and the stages of a child App answer for themselves. */
  static async open(shift: Shift, stage: Stage, rows: StageRow[], uses: Resource[]): Promise<CheckedStage | undefined> {
    const { hold, definition, skills } = shift;
    const check = kindOf(stage).waitsForPerson ? undefined : await findCheckCase(hold);
    if (!check) return undefined;
    await hold.read((db) => noteUses(db, check, uses));
    if (childAppOf(stage)) return undefined;
    const { runner_id, app_id, is_public, connects } = hold.run;
    const key = fingerprint({
      // A result may hold what the runner's connects read, so it is never another person's to reuse.
      person: { runner_id, app_id, is_public },
      connects: skillsUsedBy(definition, stage, skills).map(
        ({ connect }) => connect && connects.includes(connect.provider),
      ),
      basis: basisOf(await hold.read((db) => loadContents(db, hold.run, definition, rows)), stage, skills),
      uses,
    });
    return new CheckedStage(shift, stage, check, key);
  }

  /** To be stored with its result. What a second model worked on has none, as it says nothing of the first. */
  async reuseKey(): Promise<string | undefined> {
    const used = await this.#secondModelsUsed();
    if (used.length > 0) {
      await this.shift.hold.read((db) => noteUses(db, this.#check, used));
      return undefined;
    }
    return this.#hasReadOutside ? this.#occasionKey : this.#lastingKey;
  }

  async earlierResult(): Promise<Deposit[] | undefined> {
    const { hold } = this.shift;
    const deposits = this.#check.reuse && hold.row.claim === 1 ? await hold.read((db) => this.#load(db)) : undefined;
    const text =
      "Reused from an earlier check, in which this stage, its model, its skills and its inputs were the same.";
    if (deposits) hold.trace(WHOLE_STAGE, { kind: "notice", level: "info", text });
    return deposits;
  }

  async #secondModelsUsed(): Promise<Resource[]> {
    if (!modelCallOf(this.#stage)?.fallback) return [];
    const { hold } = this.shift;
    const { run_id, stage_id } = hold.row;
    const { uses } = await hold.read((db) =>
      db
        .selectFrom("run_stages")
        .select("uses")
        .where((eb) => eb.and({ run_id, stage_id }))
        .executeTakeFirstOrThrow(),
    );
    return secondModelsIn(uses ?? []);
  }

  async #load(db: Db): Promise<Deposit[] | undefined> {
    const earlier = await findCheckedStage(db, this.#check, [this.#lastingKey, this.#occasionKey]);
    if (!earlier || earlier.items?.failed) return undefined;
    const outputs = await findArtifacts(db, { run_id: earlier.run_id, stage_id: earlier.stage_id, role: "output" });
    return outputsOf(this.shift.definition, this.#stage).flatMap((def) =>
      outputs.filter(({ def_uid }) => def_uid === def.uid).map((output) => redeposit(output, def)),
    );
  }
}
