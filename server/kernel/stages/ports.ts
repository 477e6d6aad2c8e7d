import { type DataType, typeOf } from "../../../shared/app/data-type.ts";
import type { AppDefinition } from "../../../shared/app/definition.ts";
import { portType } from "../../../shared/app/port-types.ts";
import {
  type ArtifactDef,
  type ForEach,
  ownForEach,
  type Port,
  parseFrom,
  type Stage,
  sourcesOf,
  stageName,
} from "../../../shared/app/stage.ts";
import { connectsOf, skillIdsOf } from "../../../shared/app/stage-skills.ts";
import { type ParsedText, textsOf } from "../../../shared/app/stage-texts.ts";
import { kindOf } from "../../../shared/kinds/registry.ts";
import type { Path } from "../../../shared/run/path.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { pathSeenFrom } from "../../../shared/run/seen-from.ts";
import type { ToolFile } from "../../../shared/run/tool-file.ts";
import { isSmallBlob } from "../../platform/blobs/index.ts";
import {
  type Content,
  conform,
  encodeContent,
  isStored,
  listZip,
  loadedSize,
  type PackedFile,
  readPacked,
  type StoredContent,
  toToolFile,
} from "../../platform/content/index.ts";
import type { Db } from "../../platform/db/index.ts";
import { type MemoryPlace, type MemoryReservation, memory, type Requester } from "../../platform/memory/index.ts";
import type { ArtifactRow } from "../tables.ts";
import { type PortValue, requireFit, type StageOutputs, type StageResults, type StoredPort } from "./context.ts";

export interface WiredPort<Artifact extends StoredContent = StoredContent> {
  port: Port;
  type: DataType;
  artifact: Artifact;
}

/** The stage's ports whose source has been produced, in the run or in one iteration. */
export async function wiredPorts(
  db: Db,
  runId: string,
  definition: AppDefinition,
  stage: Stage,
  iteration?: Path,
): Promise<WiredPort<ArtifactRow>[]> {
  if (stage.artifact_inputs.length === 0) return [];
  const seen = (owner: string): Path => pathSeenFrom(definition, iteration, owner);
  const artifacts = await db
    .selectFrom("artifacts")
    .selectAll()
    .where("run_id", "=", runId)
    .where("role", "in", ["output", "inner", "input"])
    .where(
      "stage_id",
      "in",
      stage.artifact_inputs.flatMap(sourcesOf).map((from) => seen(parseFrom(from).owner)),
    )
    .execute();
  return wirePorts(definition, stage, (owner, id) =>
    artifacts.find(({ stage_id, def_id }) => stage_id === seen(owner) && def_id === id),
  );
}

/** The same, from artifacts in hand. */
export function wirePorts(
  definition: AppDefinition,
  stage: Stage,
  find: (owner: string, id: string) => ArtifactRow | undefined,
): WiredPort<ArtifactRow>[] {
  return stage.artifact_inputs.flatMap((port) => {
    const artifact = sourcesOf(port)
      .map(parseFrom)
      .map(({ owner, output }) => find(owner, output))
      .find(Boolean);
    const type = portType(definition, port);
    return artifact && type ? [{ port, type, artifact }] : [];
  });
}

/** An artifact that comes down no edge, as one of an earlier round does not. Its `id` is the name that templates have for it. */
export function asWired(id: string, def: ArtifactDef, artifact: StoredContent): WiredPort {
  return { port: { uid: def.uid, id, from: id }, type: typeOf(def), artifact };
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
  definition: AppDefinition,
  stage: Stage,
  wired: readonly WiredPort[],
  source: PortSource,
  work: (open: OpenPorts) => Promise<T>,
  place: MemoryPlace = { level: "data" },
): Promise<T> {
  const unread = wired.filter((each) => place.level === "data" && isLeftUnread(definition, stage, each));
  const loaded = wired.filter((each) => !unread.includes(each));
  const bytes = loaded.reduce((sum, each) => sum + portSize(each), 0) * WORKING_COPIES;
  return memory.using(bytes, { owner: source.owner, signal: source.signal, ...place }, async () => {
    const open: OpenPorts = { ports: {}, storedPorts: {} };
    for (const each of loaded) open.ports[each.port.id] = await loadPort(stage, each, source);
    for (const { port, type, artifact } of unread)
      open.storedPorts[port.id] = { type, stored: artifact, chunks: () => source.chunks(artifact) };
    return work(open);
  });
}

/** Waits, within `withPorts`, for the memory to load and join stored results, such as those of a stage's items. */
export function reserveResults(results: readonly StoredContent[], requester: Requester): Promise<MemoryReservation> {
  const bytes = results.reduce((sum, stored) => sum + loadedSize(stored), 0) * WORKING_COPIES;
  return memory.reserve(bytes, { ...requester, level: "results" });
}

/** Many files are stored as one zip, and are read as their field's format. */
function portSize({ artifact, type }: WiredPort): number {
  return loadedSize({ format: type.multiple ? type.format : artifact.format, size: artifact.size });
}

async function loadPort(stage: Stage, wired: WiredPort, source: Pick<PortSource, "read">): Promise<PortValue> {
  const { port, type, artifact } = wired;
  const stored = await source.read(artifact);
  const problem = `${stageName(stage)} cannot take ${port.id} from ${sourcesOf(port).join(" or ")}.`;
  return openPort(type, asksMore(wired) ? requireFit(await conform(stored, type), problem) : stored);
}

/** The source was checked against its own declaration when it was stored, so only a port that asks for more can fail. */
function asksMore({ port, artifact }: WiredPort): boolean {
  return Boolean(port.columns || port.schema || (port.format && port.format !== artifact.format));
}

/** A large table that nothing but the executor looks at, where the executor can stream it. */
function isLeftUnread(definition: AppDefinition, stage: Stage, wired: WiredPort): boolean {
  const { port, artifact } = wired;
  if (!stage.artifact_inputs.includes(port)) return false;
  if (artifact.format !== "csv" || isSmallBlob(artifact.size) || asksMore(wired) || stage.for_each) return false;
  const isInCondition = ({ key, references }: ParsedText): boolean =>
    key === "run_if" && references.ok && references.value.some(({ path }) => path[0] === port.id);
  const hasSkills = skillIdsOf(definition, stage).length + connectsOf(definition, stage).length > 0;
  return kindOf(stage).streamsTable(stage, port.id, hasSkills) && !textsOf(stage).some(isInCondition);
}

/** A review with nothing to go over opens once, lest its other ports be passed on unseen. */
export function loopOf(stage: Stage, ports: Record<string, PortValue>): ForEach | undefined {
  const for_each = ownForEach(stage);
  return kindOf(stage).passesPorts && for_each && !Object.hasOwn(ports, for_each.over) ? undefined : for_each;
}

export async function openPort(type: DataType, content: Content): Promise<PortValue> {
  if (!type.multiple || !("bytes" in content)) return { type, content };
  const files = await listZip(content.bytes);
  if (files.ok) return { type, content, files: files.value };
  throw new StageFailure("artifact_format_mismatch", `${content.name}: ${files.issues[0]?.message}`);
}

export async function readPortFile(file: PackedFile, { multiple: _many, ...type }: DataType): Promise<PortValue> {
  return {
    type,
    content: requireFit(await readPacked(file, type), `“${file.name}” cannot be read.`),
    fileName: file.name,
  };
}

/** Reads the files that a stage takes all at once. A review and a child App only pass theirs on. */
export async function withFilesRead(
  stage: Stage,
  ports: Record<string, PortValue>,
): Promise<Record<string, PortValue>> {
  if (!kindOf(stage).readsFiles) return ports;
  const read = { ...ports };
  for (const [id, port] of Object.entries(ports)) {
    if (!port.files || id === stage.for_each?.over) continue;
    const readFiles: PortValue[] = [];
    for (const file of port.files) readFiles.push(await readPortFile(file, port.type));
    read[id] = { ...port, readFiles };
  }
  return read;
}

export function portFile(id: string, { content }: PortValue): ToolFile {
  return toToolFile(encodeContent(content, id));
}

/** The ports as they came in, which is how a review passes on what nobody edited. */
export function contentsOf(ports: Record<string, PortValue>): StageOutputs {
  return Object.fromEntries(Object.entries(ports).map(([id, { content }]) => [id, content]));
}

/** For results that are worked on further, as an item's are. */
export async function loadResults(
  results: StageResults,
  read: (stored: StoredContent) => Promise<Content>,
): Promise<StageOutputs> {
  const outputs: StageOutputs = {};
  for (const [id, result] of Object.entries(results)) outputs[id] = isStored(result) ? await read(result) : result;
  return outputs;
}
