import type { DataType } from "../../shared/app/data-type.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { parseFrom } from "../../shared/app/port-source.ts";
import { portType } from "../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../shared/app/stage.ts";
import type { ForEach, Port } from "../../shared/app/stage-base.ts";
import { conform } from "../platform/content/conform.ts";
import type { Db } from "../platform/db/index.ts";
import { openPort } from "./port-files.ts";
import { requireFit } from "./require-fit.ts";
import { readContent } from "./run-artifacts.ts";
import type { PortValue } from "./stage-context.ts";
import type { ArtifactRow } from "./tables.ts";

export interface WiredPort {
  port: Port;
  type: DataType;
  artifact: ArtifactRow;
}

/** The stage's ports whose source has been produced. */
export async function wiredPorts(db: Db, runId: string, definition: AppDefinition, stage: Stage): Promise<WiredPort[]> {
  if (stage.artifact_inputs.length === 0) return [];
  const owners = stage.artifact_inputs.map(({ from }) => parseFrom(from).owner);
  const artifacts = await db
    .selectFrom("artifacts")
    .selectAll()
    .where("run_id", "=", runId)
    .where("role", "in", ["output", "input"])
    .where("stage_id", "in", owners)
    .execute();
  return stage.artifact_inputs.flatMap((port) => {
    const artifact = artifacts.find(({ stage_id, def_id }) => `${stage_id}.${def_id}` === port.from);
    const type = portType(definition, port);
    return artifact && type ? [{ port, type, artifact }] : [];
  });
}

export async function loadPorts(
  db: Db,
  runId: string,
  definition: AppDefinition,
  stage: Stage,
): Promise<Record<string, PortValue>> {
  const ports: Record<string, PortValue> = {};
  for (const { port, type, artifact } of await wiredPorts(db, runId, definition, stage)) {
    const stored = await readContent(db, artifact);
    // The source was checked against its own declaration when it was stored, so only a port that asks for more can fail.
    const asksMore = port.columns || port.schema || (port.format && port.format !== stored.format);
    const problem = `${stageName(stage)} cannot take ${port.id} from ${port.from}.`;
    const content = asksMore ? requireFit(await conform(stored, type), problem) : stored;
    ports[port.id] = await openPort(type, content);
  }
  return ports;
}

/** A review with nothing to go over opens once, lest its other ports be passed on unseen. */
export function loopOf({ stage_type, for_each }: Stage, ports: Record<string, PortValue>): ForEach | undefined {
  return stage_type === "human" && for_each && !Object.hasOwn(ports, for_each.over) ? undefined : for_each;
}
