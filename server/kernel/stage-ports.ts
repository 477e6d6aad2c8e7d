import type { DataType } from "../../shared/app/data-type.ts";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { parseFrom } from "../../shared/app/port-source.ts";
import { portType } from "../../shared/app/port-types.ts";
import { type Stage, stageName } from "../../shared/app/stage.ts";
import type { ForEach, Port } from "../../shared/app/stage-base.ts";
import { kindOf } from "../../shared/kinds/registry.ts";
import { conform } from "../platform/content/conform.ts";
import type { Db } from "../platform/db/index.ts";
import { openPort } from "./port-files.ts";
import { requireFit } from "./require-fit.ts";
import type { PortValue, StoredPort } from "./stage-context.ts";
import type { ArtifactRow } from "./tables.ts";
import { pathsNamedBy } from "../../shared/app/stage-texts.ts";
import { isSmallBlob } from "../platform/blobs/blobs.ts";
import { type Content, loadedSize, type StoredContent } from "../platform/content/content.ts";
import { loadContent } from "../platform/content/store-content.ts";
import { memory, type Requester } from "../platform/memory/index.ts";

export interface WiredPort<Artifact extends StoredContent = StoredContent> {
  port: Port;
  type: DataType;
  artifact: Artifact;
}

/** The stage's ports whose source has been produced. */
export async function wiredPorts(
  db: Db,
  runId: string,
  definition: AppDefinition,
  stage: Stage,
): Promise<WiredPort<ArtifactRow>[]> {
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

export interface OpenPorts {
  ports: Record<string, PortValue>;
  storedPorts: Record<string, StoredPort>;
}

/** How a stage's ports are fetched, and on whose behalf. */
export interface PortSource extends Requester {
  read(stored: StoredContent): Promise<Content>;
  chunks(stored: StoredContent): AsyncIterable<Uint8Array>;
}

/** For the ports themselves, what the stage makes of them, and its outputs. */
const WORKING_COPIES = 2;

/**
 * Waits for the memory that the ports need, loads them, and holds that memory until `work` ends. `work` should store
 * the stage's outputs too. Call it before the stage's clock starts.
 */
export function withPorts<T>(
  stage: Stage,
  wired: readonly WiredPort[],
  source: PortSource,
  work: (open: OpenPorts) => Promise<T>,
): Promise<T> {
  const unread = wired.filter((each) => isLeftUnread(stage, each));
  const loaded = wired.filter((each) => !unread.includes(each));
  const bytes = loaded.reduce((sum, { artifact }) => sum + loadedSize(artifact), 0) * WORKING_COPIES;
  return memory.using(bytes, { owner: source.owner, signal: source.signal, level: "data" }, async () => {
    const open: OpenPorts = { ports: {}, storedPorts: {} };
    for (const each of loaded) open.ports[each.port.id] = await loadPort(stage, each, source);
    for (const { port, type, artifact } of unread)
      open.storedPorts[port.id] = { type, stored: artifact, chunks: () => source.chunks(artifact) };
    return work(open);
  });
}

export async function loadPorts(
  db: Db,
  runId: string,
  definition: AppDefinition,
  stage: Stage,
): Promise<Record<string, PortValue>> {
  const ports: Record<string, PortValue> = {};
  for (const wired of await wiredPorts(db, runId, definition, stage))
    ports[wired.port.id] = await loadPort(stage, wired, { read: (stored) => loadContent(db, stored) });
  return ports;
}

async function loadPort(stage: Stage, wired: WiredPort, source: Pick<PortSource, "read">): Promise<PortValue> {
  const { port, type, artifact } = wired;
  const stored = await source.read(artifact);
  const problem = `${stageName(stage)} cannot take ${port.id} from ${port.from}.`;
  return openPort(type, asksMore(wired) ? requireFit(await conform(stored, type), problem) : stored);
}

/** The source was checked against its own declaration when it was stored, so only a port that asks for more can fail. */
function asksMore({ port, artifact }: WiredPort): boolean {
  return Boolean(port.columns || port.schema || (port.format && port.format !== artifact.format));
}

/** A large table that nothing but the executor looks at, where the executor can stream it. */
function isLeftUnread(stage: Stage, wired: WiredPort): boolean {
  const { port, artifact } = wired;
  if (artifact.format !== "csv" || isSmallBlob(artifact.size) || asksMore(wired) || stage.for_each) return false;
  return streamsTables(stage) && !pathsNamedBy(stage).some(([head]) => head === port.id);
}

/** Whether the stage's executor reads `storedPorts`. */
function streamsTables(_stage: Stage): boolean {
  return false;
}

/** A review with nothing to go over opens once, lest its other ports be passed on unseen. */
export function loopOf(stage: Stage, ports: Record<string, PortValue>): ForEach | undefined {
  const { for_each } = stage;
  return kindOf(stage).passesPorts && for_each && !Object.hasOwn(ports, for_each.over) ? undefined : for_each;
}
