import { skillsOf } from "../../../shared/app/stage-skills.ts";
import { isRecord, type Json } from "../../../shared/json.ts";
import type { StageRun, Unit } from "../stages/stage-run.ts";
import type { Skill, Tool } from "../tool.ts";

/** A stage's tools, less those of connects that its run was not let use. */
export class StageTools {
  readonly #tools: Tool[];
  readonly #withheld: Skill[];

  constructor({ definition, run }: StageRun, { stage, skills }: Unit) {
    const all = skillsOf(definition, stage, skills);
    this.#withheld = all.filter(({ connect }) => connect && !run.connects.includes(connect.provider));
    this.#tools = all.filter((skill) => !this.#withheld.includes(skill)).flatMap(({ tools }) => tools);
  }

  /** One for each name, described by all that share it. */
  get offered(): Tool[] {
    const byName = new Map<string, Tool>();
    for (const tool of this.#tools) {
      const first = byName.get(tool.name);
      byName.set(tool.name, first ? { ...first, description: `${first.description} ${tool.description}` } : tool);
    }
    return [...byName.values()];
  }

  find(name: string, args: Json): Tool | undefined {
    const named = this.#tools.filter((tool) => tool.name === name);
    return named.find((tool) => !tool.takes || (isRecord(args) && tool.takes(args))) ?? named[0];
  }

  whyNot(name: string): string {
    const connect = this.#withheld.find(({ tools }) => tools.some((tool) => tool.name === name))?.connect;
    if (connect) return `${name} needs ${connect.name}, which was not connected when this run began.`;
    const known = this.offered.map((tool) => tool.name).join(", ");
    return `This stage has no tool called ${name}. ${known ? `It has: ${known}.` : "Give it a skill first."}`;
  }
}
