import { outputsOf } from "../../../shared/app/port-types.ts";
import { readsClock } from "../../../shared/app/stage-texts.ts";
import { kindOf, routesOf, startsRuns, waitOf } from "../../../shared/kinds/registry.ts";
import { keepsNewRows } from "../../../shared/kinds/tool/data-tools.ts";
import { splitPath, stepsTo, WHOLE_STAGE } from "../../../shared/run/path.ts";
import {
  copyArtifact,
  findArtifacts,
  findRun,
  type NewArtifact,
  type RunRow,
  type Skill,
  type StageRun,
  type Tool,
} from "../../kernel/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { fingerprint } from "../../platform/json/index.ts";
import { type CheckCase, findCheckedStage, noteUses } from "../checks/index.ts";
import { basisOf, contentsSeenBy, namesItsRun, secondModelsIn, skillsUsedBy } from "../reruns/index.ts";

/**
 * A stage in a check, which may take its result from an earlier check and leaves its own for later ones. What it read
 * from outside, or from the clock, belongs to one occasion: a check run together with the other side of its comparison.
 */
export class CheckedStage {
  /** For the stage to run with. They notice a read from outside, the only call that a dry run makes. */
  readonly skills: Skill[];
  readonly #stageRun: StageRun;
  readonly #check: CheckCase;
  readonly #lastingKey: string;
  readonly #occasionKey: string;
  #hasReadOutside: boolean;

  private constructor(stageRun: StageRun, skills: Skill[], check: CheckCase, key: string) {
    this.#stageRun = stageRun;
    this.#check = check;
    this.#lastingKey = key;
    this.#occasionKey = fingerprint([key, check.compared_with ?? check.check_run_id]);
    const tools = skillsUsedBy(stageRun.definition, stageRun.stage, skills).flatMap((skill) => skill.tools);
    // What it called after an earlier start is not seen here.
    this.#hasReadOutside =
      readsClock(stageRun.stage) ||
      keepsNewRows(stageRun.stage) ||
      (!stageRun.isFirstStart && tools.some(({ isPure }) => !isPure));
    const watched = (tool: Tool): Tool => ({
      ...tool,
      call: (made) => {
        this.#hasReadOutside ||= !tool.isPure;
        return tool.call(made);
      },
    });
    this.skills = skills.map((skill) => ({ ...skill, tools: skill.tools.map(watched) }));
  }

  /**
   * A review costs nothing, and the stages of a child App answer for themselves. What a route, a wait or one iteration of
   * a frame comes to is more than its artifacts, and so is not kept.
   */
  static async open(stageRun: StageRun, skills: Skill[], check: CheckCase): Promise<CheckedStage | undefined> {
    const { run, lease, definition, stage, iteration } = stageRun;
    if (kindOf(stage).waitsForPerson) return undefined;
    const uses = stageRun.record.stage(stage.id).uses ?? [];
    await lease.read((db) => noteUses(db, check, uses));
    if (startsRuns(stage) || iteration.frame || routesOf(stage).length > 0 || waitOf(stage) || namesItsRun(stage))
      return undefined;
    const { runner_id, app_id, is_public, connects } = run;
    const rounds = run.parent_run_id === null ? [] : await lease.read((db) => roundsAround(db, run));
    const key = fingerprint({
      // A result may hold what the runner's connects read, so it is never another person's to reuse.
      person: { runner_id, app_id, is_public },
      connects: skillsUsedBy(definition, stage, skills).map(
        ({ connect }) => connect && connects.includes(connect.provider),
      ),
      ...(run.shared_grants && { shared: run.shared_grants }),
      basis: basisOf(contentsSeenBy(stageRun), stage, skills),
      uses,
      ...(rounds.length > 0 && { rounds }),
    });
    return new CheckedStage(stageRun, skills, check, key);
  }

  /** To be stored with its result. What a second model worked on has none, as it says nothing of the first. */
  async reuseKey(): Promise<string | undefined> {
    const used = secondModelsIn(this.#stageRun.row.uses ?? []);
    if (used.length > 0) {
      await this.#stageRun.lease.read((db) => noteUses(db, this.#check, used));
      return undefined;
    }
    return this.#hasReadOutside ? this.#occasionKey : this.#lastingKey;
  }

  async earlierResult(): Promise<NewArtifact[] | undefined> {
    const stageRun = this.#stageRun;
    const newArtifacts =
      this.#check.reuse && stageRun.isFirstStart ? await stageRun.lease.read((db) => this.#load(db)) : undefined;
    const text =
      "Reused from an earlier check, in which this stage, its model, its skills and its inputs were the same.";
    if (newArtifacts) stageRun.trace(WHOLE_STAGE, { kind: "notice", level: "info", text });
    return newArtifacts;
  }

  async #load(db: Db): Promise<NewArtifact[] | undefined> {
    const earlier = await findCheckedStage(db, this.#check, [this.#lastingKey, this.#occasionKey]);
    if (!earlier || earlier.items?.failed) return undefined;
    const outputs = await findArtifacts(db, { run_id: earlier.run_id, stage_id: earlier.stage_id, role: "output" });
    return outputsOf(this.#stageRun.definition, this.#stageRun.stage).flatMap((def) =>
      outputs.filter(({ def_uid }) => def_uid === def.uid).map((output) => copyArtifact(output, def)),
    );
  }
}

/** The rounds in which a child run was started. A loop may ask it the same again just to get another answer. */
async function roundsAround(db: Db, { parent_run_id, parent_stage_id }: RunRow): Promise<number[]> {
  const parent = parent_run_id === null ? undefined : await findRun(db, parent_run_id);
  if (!parent) return [];
  const steps = stepsTo(splitPath(parent_stage_id ?? "").iteration);
  return [...(await roundsAround(db, parent)), ...steps.flatMap(({ isRound, number }) => (isRound ? number : []))];
}
