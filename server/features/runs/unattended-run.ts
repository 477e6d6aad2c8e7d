import type { AppDefinition } from "../../../shared/app/definition.ts";
import type { Actor, Services } from "../../platform/rpc/index.ts";
import { loadDefinition, requireApp } from "../apps/index.ts";
import { acceptedVersion } from "../connects/consent/assess.ts";
import type { Launch } from "./launch-run.ts";
import { prepareInput } from "./run-input.ts";

export interface UnattendedSource {
  appId: string;
  version: number;
  definition: AppDefinition;
}

/**
 * What runs as `owner` while they are not there to look at it. When they have accepted no version, it is the current
 * one, whose run then fails and asks for their consent.
 */
export async function unattendedSource(
  { db, skills }: Pick<Services, "db" | "skills">,
  owner: Actor,
  appId: string,
  pinned: number | null,
): Promise<UnattendedSource> {
  const app = await requireApp(db, owner, appId, "run");
  const version = pinned ?? (await acceptedVersion(db, skills.describe(owner.id), owner, appId)) ?? app.current_version;
  return { appId, version, definition: await loadDefinition(db, appId, version) };
}

/** Reads the answers' files, which may take long: call it outside a transaction. */
export async function prepareUnattended(
  { db }: Pick<Services, "db">,
  owner: Actor,
  { appId, version, definition }: UnattendedSource,
  answers: unknown,
): Promise<Omit<Launch, "trigger">> {
  return {
    app_id: appId,
    app_version: version,
    runner_id: owner.id,
    definition,
    ...(await prepareInput(db, owner, definition, answers)),
  };
}
