import { resolveArtifactReferences } from "../../../../shared/app/artifact-references.ts";
import type { AppDefinition } from "../../../../shared/app/definition.ts";
import { diffDefinitions } from "../../../../shared/change/diff.ts";
import { summarize } from "../../../../shared/change/summarize.ts";
import { sameJson, stringifyJson } from "../../../../shared/json.ts";
import { markAsData } from "../../../agent/index.ts";
import type { RunRow } from "../../../kernel/index.ts";
import {
  type AppRow,
  loadDefinition,
  loadDraft,
  openStored,
  requireApp,
  rightsOver,
  runDefinition,
} from "../../apps/index.ts";
import { requireOwnRun } from "../../runs/index.ts";
import type { ChatChange } from "../chat-change.ts";
import type { Brief, Turn } from "../turn/turn.ts";
import { builderTools } from "./builder-tools.ts";
import { loadBase } from "./hand-in.ts";
import { buildInstructions, editInstructions, NOT_YOUR_TASK } from "./instructions.ts";
import { runReport } from "./run-report.ts";
import { type CopyState, copyStateSchema } from "./working-copy.ts";

const LONGEST_WHOLE_APP = 60_000;

/** `isAsked` says whether the chat has turned to building. Until it has, JSON is only an answer unless it is plainly an App. */
export function buildBrief(turn: Turn, isAsked: () => boolean = () => true): Brief {
  const tools = builderTools(turn, { base: null, definition: null, is_edited: false }, isAsked);
  return { system: buildInstructions(turn.capabilities), context: [NOT_YOUR_TASK], needsTools: false, ...tools };
}

/** The App that a chat is about, as this turn found it. */
export interface OpenedApp {
  app: AppRow;
  run: RunRow | undefined;
  canEdit: boolean;
  isOfDraft: boolean;
  state: CopyState;
  base: AppDefinition;
  /** `base`, with the open proposal. */
  definition: AppDefinition;
}

export async function openApp({ db, actor, chat, journal }: Turn, appId: string): Promise<OpenedApp> {
  const app = await requireApp(db, actor, appId, "read");
  const canEdit = rightsOver(app, actor).edit;
  const run = chat.run_id ? await requireOwnRun(db, actor, chat.run_id) : undefined;
  // Only editors may see the draft. Someone who has lost that right still has the copy that their run ran.
  const isOfDraft = canEdit && run?.app_version === null;
  const state = await journal.commit("bench", copyStateSchema, (change) => startingPoint(change, app, isOfDraft));
  const base = await loadBase(db, state.base ?? { app_id: appId, version: app.current_version });
  return { app, run, canEdit, isOfDraft, state, base, definition: state.definition ?? base };
}

/** For editing an App, and for debugging a run of it. It has none of the user's skills, so no data can make it call one. */
export async function editBrief(turn: Turn, appId: string): Promise<Brief> {
  const { db, capabilities, journal, pagedTexts } = turn;
  const { app, run, canEdit, isOfDraft, state, base, definition } = await openApp(turn, appId);
  const ran = run && (await runDefinition(db, run));
  const unsaved =
    canEdit && !isOfDraft
      ? diffDefinitions(await loadDefinition(db, appId, app.current_version), await loadDraft(db, appId))
      : [];
  const otherThen = ran && partsOtherThen(ran, definition);
  const data = (id: string, value: object): string =>
    markAsData(`id="${id}"`, pagedTexts.show(id, stringifyJson(value), LONGEST_WHOLE_APP));

  const { tools, conclude } = builderTools(turn, state);
  return {
    system: editInstructions(capabilities, { canEdit, hasRun: run !== undefined }),
    context: [
      diffDefinitions(base, definition).length > 0 ? PROPOSED : isOfDraft ? DRAFT : SAVED,
      data("app", asShown(definition)),
      ...(unsaved.length > 0 ? [UNSAVED, markAsData('id="unsaved"', summarize(unsaved))] : []),
      ...(otherThen ? [OTHER_THEN, data("as_run", otherThen)] : []),
      ...(run && ran ? await runReport(turn, run, ran) : []),
    ],
    tools: [...(canEdit ? tools : []), pagedTexts.tool(journal)],
    needsTools: false,
    conclude: canEdit ? conclude : async () => ({ done: true, value: null }),
  };
}

const SAVED = "The App, as it is saved now:";
const DRAFT = "The App's draft, as it is now. Your edits go to this draft, and save no version:";
const PROPOSED = "The App, with your last proposal, which the user has not approved yet:";
const UNSAVED =
  "The canvas also has these unsaved changes, which will be kept. If the user means one of them, ask them to save first.";
const OTHER_THEN =
  "The run did not run exactly that App. These are the ids of the stages that it had, and the parts that were different then:";

/** A follow-up refines the open proposal. */
async function startingPoint({ db, chat }: ChatChange, app: AppRow, isOfDraft: boolean): Promise<CopyState> {
  const open = await db
    .selectFrom("chat_proposals")
    .select(["base_version", "base_draft", "definition"])
    .where((eb) => eb.and({ chat_id: chat.id, kind: "change", status: "pending" }))
    .where("base_draft", isOfDraft ? "is not" : "is", null)
    .executeTakeFirst();
  const from = isOfDraft
    ? { draft: openStored(open?.base_draft ?? (await loadDraft(db, app.id))) }
    : { version: open?.base_version ?? app.current_version };
  const base = { app_id: app.id, ...from, is_own: false } as const;
  const definition = open?.definition ? openStored(open.definition) : await loadBase(db, base);
  return { base, definition, is_edited: false };
}

/** What the run had in place of the form, the resources and the stages of `now`. Nothing when it ran just those. */
function partsOtherThen(ran: AppDefinition, now: AppDefinition): object | undefined {
  const [then, today] = [asShown(ran), asShown(resolveArtifactReferences(now))];
  const stages = then.stages.filter((stage) => !today.stages.some((other) => sameJson(stage, other)));
  const others = (["input_schema", "resources"] as const).filter((key) => !sameJson(then[key], today[key]));
  if (stages.length + others.length === 0 && then.stages.length === today.stages.length) return undefined;
  return {
    stage_ids: ran.stages.map(({ id }) => id),
    stages,
    ...Object.fromEntries(others.map((key) => [key, then[key]])),
  };
}

interface Shown {
  input_schema: object[];
  stages: object[];
  resources?: unknown;
}

/** Without uids and what only the canvas needs. Reading it back against the App restores them. */
function asShown({ format_version, notes, form_position, input_schema, stages, ...app }: AppDefinition): Shown {
  return {
    ...app,
    input_schema: input_schema.map(withoutUid),
    stages: stages.map(({ uid, position, artifact_inputs, artifact_defs, ...stage }) => ({
      ...stage,
      ...("routes" in stage && { routes: stage.routes.map(withoutUid) }),
      artifact_inputs: artifact_inputs.map(withoutUid),
      artifact_defs: artifact_defs.map(withoutUid),
    })),
  };
}

function withoutUid({ uid, ...part }: { uid: string }): object {
  return part;
}
