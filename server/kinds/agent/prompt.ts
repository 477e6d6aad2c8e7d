import type { ArtifactDef, StageOf } from "../../../shared/app/stage.ts";
import { mapEmbeddedImages } from "../../../shared/embedded-image.ts";
import { renderTemplate } from "../../../shared/language/template.ts";
import { type Scope, valueAsText } from "../../../shared/language/values.ts";
import { LIMITS } from "../../../shared/limits.ts";
import { StageFailure } from "../../../shared/run/run-error.ts";
import { nameOnDisk } from "../../../shared/run/tool-file.ts";
import {
  type Agent,
  type AnswerForm,
  type Attachment,
  type FileHandles,
  markAsData,
  type PagedTexts,
  type PortReading,
  readPort,
  type ScanReader,
  takesFiles,
} from "../../agent/index.ts";
import type { PortValue, StageContext } from "../../kernel/index.ts";
import {
  asPicture,
  besideScannedPages,
  canEmbed,
  encodeContent,
  markScannedPages,
  scannedPagesIn,
} from "../../platform/content/index.ts";
import type { Rows } from "./batch.ts";
import { answerFormOf, instructionsFor, roleAndRules } from "./instructions.ts";

/** About 15,000 tokens. */
const LONGEST_WHOLE_PORT = 60_000;

interface Prompt {
  system: string;
  answerForm: AnswerForm | undefined;
  goal: string;
  /** The goal, then the ports that it does not already hold. */
  text: string;
  images: Attachment[];
  inputs: Agent<unknown>["inputs"];
  excerpted: boolean;
  warnings: string[];
}

/** What makes a long text, or one with scanned pages, fit for a prompt. */
export interface Readers {
  pagedTexts: PagedTexts;
  scans: ScanReader;
}

interface ShownPort {
  id: string;
  attributes: string;
  text: string;
  images: Attachment[];
  /** The text is not what a template would otherwise insert for this port. */
  isRewritten: boolean;
  excerpted: boolean;
  notes: string[];
}

export async function writePrompt(
  context: StageContext<StageOf<"agent">>,
  { pagedTexts, scans }: Readers,
  byReply: ArtifactDef | undefined,
  batch?: Rows,
): Promise<Prompt> {
  const { stage, input, tools } = context;
  const usesFiles = tools.some(
    ({ readsPorts, sendsFiles, parameters }) => readsPorts || sendsFiles || takesFiles(parameters),
  );
  const read = await context.untimed(() =>
    Promise.all(
      Object.entries(context.ports).map(async ([id, port]) => ({
        id,
        port,
        reading: await (port.readFiles ? readAll(port.readFiles, usesFiles) : readOne(port, usesFiles)),
      })),
    ),
  );
  const pictures = read.flatMap(({ reading }) => [...reading.images, ...scannedPagesIn(reading.text)]);
  const transcriber = pictures.length > LIMITS.picturesInARequest ? scans : undefined;
  const ports: ShownPort[] = [];
  for (const { id, port, reading } of read) ports.push(await showPort(id, port, reading, pagedTexts, transcriber));
  const inserted = new Set<string>();
  const scope: Scope = {
    ...context.scope,
    textOf(name): string | undefined {
      const id = (name === "item" && stage.for_each?.over) || name;
      inserted.add(id);
      const port = ports.find((candidate) => candidate.id === id);
      return port?.isRewritten ? port.text : context.scope.textOf?.(name);
    },
  };
  // A template may name the part of a JSON port that holds a scan.
  const render = (template: string): string | Promise<string> => {
    const text = renderTemplate(template, scope);
    return transcriber ? transcriber.transcribe(text) : markScannedPages(text);
  };
  const goal = await render(stage.goal);
  const author = await render(stage.system_prompt ?? "");
  const fields = Object.entries(input).filter(([, value]) => `${author}${goal}`.includes(valueAsText(value)));

  return {
    system: instructionsFor(stage, author, byReply, tools, batch?.rule),
    answerForm: byReply && answerFormOf(byReply, roleAndRules(author, tools, batch?.rule), batch?.isOneRow),
    goal,
    text: [
      goal,
      ...ports.filter(({ id }) => !inserted.has(id)).map((port) => markAsData(port.attributes, port.text)),
      ...(usesFiles ? listFiles(context) : []),
    ].join("\n\n"),
    images: ports.flatMap(({ images }) => images),
    inputs: [
      { name: "the goal's own text", length: stage.goal.length },
      { name: "the system prompt", length: stage.system_prompt?.length ?? 0 },
      ...fields.map(([id, value]) => ({ name: `the field “${id}”`, length: valueAsText(value).length })),
      ...ports.map(({ id, text }) => ({ name: `the input “${id}”`, length: text.length })),
    ],
    excerpted: ports.some(({ excerpted }) => excerpted),
    warnings: ports.flatMap(({ notes }) => notes),
  };
}

/** Without a `transcriber`, scanned pages go as pictures. */
async function showPort(
  id: string,
  port: PortValue,
  { text: whole, images: files, notes }: PortReading,
  pagedTexts: PagedTexts,
  transcriber: ScanReader | undefined,
): Promise<ShownPort> {
  const pages = scannedPagesIn(whole);
  const images = transcriber ? files : [...files, ...pages.map(asPicture)];
  const marked = markScannedPages(whole);
  const { text, isExcerpt: excerpted } = transcriber
    ? await transcriber.show(pagedTexts, id, whole, LONGEST_WHOLE_PORT)
    : { text: pagedTexts.show(id, marked, LONGEST_WHOLE_PORT), isExcerpt: marked.length > LONGEST_WHOLE_PORT };
  const note = `“${id}” is too long for one prompt. The model was shown its start, and can read the rest page by page.`;
  return {
    id,
    attributes: `id="${id}" ${port.readFiles ? `files="${port.readFiles.length}"` : describeContent(port)}`,
    text,
    images,
    isRewritten: "name" in port.content || Boolean(port.isBatch) || pages.length + files.length > 0 || excerpted,
    excerpted,
    notes: [...notes, ...(excerpted ? [note] : [])],
  };
}

function describeContent({ content, fileName }: PortValue): string {
  const name = "name" in content ? content.name : fileName;
  return name === undefined ? `format="${content.format}"` : `file=${JSON.stringify(name)}`;
}

function readOne({ content }: PortValue, usesFiles: boolean): Promise<PortReading> {
  return readPort(content).catch((error: unknown): PortReading => {
    if (!usesFiles || !(error instanceof StageFailure)) throw error;
    return { text: "[A file that only a tool can read]", images: [], notes: [] };
  });
}

/** Many files as one text, each marked with its name. */
async function readAll(files: PortValue[], usesFiles: boolean): Promise<PortReading> {
  const read = await Promise.all(
    files.map(async (file) => ({ ...(await readOne(file, usesFiles)), attributes: describeContent(file) })),
  );
  return {
    text: read.map(({ attributes, text }) => markAsData(attributes, text)).join("\n\n"),
    images: read.flatMap(({ images }) => images),
    notes: read.flatMap(({ notes }) => notes),
  };
}

function listFiles({ ports, tools }: StageContext): string[] {
  const onDisk = tools.some(({ readsPorts }) => readsPorts);
  const lines = Object.entries(ports).map(([id, { content }]) => {
    const name = onDisk ? `, and is ${nameOnDisk(id, encodeContent(content, id).name)} to a program` : "";
    return `The input "${id}" has the handle file:${id}${name}.`;
  });
  return lines.length > 0 ? [lines.join("\n")] : [];
}

/** The context that the prompt is written from: a picture in a Markdown port is a handle, which a model can repeat. */
export function withPictureHandles<Context extends StageContext>(context: Context, files: FileHandles): Context {
  const texts = new Map<string, string>();
  const ports = Object.entries(context.ports).map(([id, port]): [string, PortValue] => {
    if (port.content.format !== "markdown") return [id, port];
    const text = besideScannedPages(port.content.text, (part) =>
      mapEmbeddedImages(part, (mime, base64) => files.handleFor({ name: "picture", mime, base64 })),
    );
    if (text !== port.content.text) texts.set(id, text);
    return [id, { ...port, content: { format: "markdown", text } }];
  });
  const scope = { ...context.scope, textOf: (name: string) => texts.get(name) ?? context.scope.textOf?.(name) };
  return { ...context, ports: Object.fromEntries(ports), scope };
}

/** Lines for the prompt of a stage that writes Markdown. */
export function picturesOnOffer({ stage, ports }: StageContext): string[] {
  if (!stage.artifact_defs.some(({ format }) => format === "markdown")) return [];
  return Object.entries(ports).flatMap(([id, { content }]) =>
    content.format === "image" && canEmbed(content)
      ? `To show the picture "${id}" in Markdown, write ![what it shows](file:${id}).`
      : [],
  );
}
