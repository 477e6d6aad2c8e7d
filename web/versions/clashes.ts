import { type Clash, clashSchema } from "../../shared/change/clash.ts";
import { refusalOf } from "../api/refusal.ts";

/** The clashes for which the server refused a merge. None for any other error. */
export function clashesIn(error: unknown): Clash[] {
  return clashSchema.array().safeParse(refusalOf(error)?.issues).data ?? [];
}
