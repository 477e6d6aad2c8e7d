import { isRecord } from "../../../shared/json.ts";
import { covers } from "../../../shared/team/token-scope.ts";
import { type Db, storableText } from "../db/index.ts";
import type { Actor } from "./actor.ts";
import { Refusal } from "./refusal.ts";
import { ruleFor, type Subject } from "./token-rules.ts";

/**
 * Why the actor's token does not reach an operation. Procedures, plain routes, sockets and MCP tools all ask here.
 * It only narrows: the operation still checks the rights of the token's owner.
 */
export async function tokenRefusal(
  db: Db,
  { token }: Actor,
  operation: string,
  input: unknown,
): Promise<Refusal | undefined> {
  if (!token) return undefined;
  const [scope, subject] = ruleFor(operation);
  if (!covers(token.scope, scope)) {
    return new Refusal("forbidden", `This needs a token with the scope ${scope}, and this one has ${token.scope}.`);
  }
  if (token.app_id === null || subject === "any") return undefined;
  const limit = `This token is for the App ${token.app_id} alone`;
  if (!subject) return new Refusal("forbidden", `${limit}, and this needs one for all Apps.`);
  const id = isRecord(input) ? input[subject.key] : undefined;
  if (typeof id !== "string") return new Refusal("forbidden", `${limit}. Give \`${subject.key}\`.`);
  if (await belongsTo(db, token.app_id, subject.kind, storableText(id))) return undefined;
  return new Refusal(
    "not_found",
    subject.kind === "app" ? `${limit}.` : `${limit}, which has no such ${subject.kind}.`,
  );
}

/** A child run belongs to the App whose run started it, as well as to its own. */
async function belongsTo(db: Db, appId: string, kind: Subject["kind"], id: string): Promise<boolean> {
  if (kind === "app") return id === appId;
  if (kind === "check run") {
    return (
      (await db.selectFrom("check_runs").select("app_id").where("id", "=", id).executeTakeFirst())?.app_id === appId
    );
  }
  const runId = kind === "run" ? id : db.selectFrom("artifacts").select("run_id").where("artifacts.id", "=", id);
  const found = await db
    .selectFrom("runs")
    .leftJoin("runs as root", "root.id", "runs.root_run_id")
    .select("runs.id")
    .where("runs.id", "=", runId)
    .where((eb) => eb("runs.app_id", "=", appId).or("root.app_id", "=", appId))
    .executeTakeFirst();
  return found !== undefined;
}
