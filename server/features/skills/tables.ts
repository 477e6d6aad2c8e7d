import type { ColumnType, Selectable } from "kysely";
import type { OwnSkill } from "../../../shared/skills/own-skill.ts";

interface SkillEditionsTable {
  skill_id: string;
  audience: "team" | "personal";
  /** Who made the skill. It is the same in both of its editions. */
  author_id: string;
  revision: string;
  definition: ColumnType<OwnSkill, string, string>;
  sealed_secrets: string;
  saved_by: string;
  saved_at: Date;
  /** When each person last changed the definition, by user id. */
  writers: ColumnType<Record<string, string>, string, string>;
}
export type EditionRow = Selectable<SkillEditionsTable>;

declare module "../../platform/db/database.ts" {
  interface Database {
    skill_editions: SkillEditionsTable;
    /** What an admin chose for a built-in skill. */
    skill_settings: {
      skill_id: "web-search" | "image";
      setting: ColumnType<unknown, string, string>;
      sealed_key: string | null;
    };
  }
}
