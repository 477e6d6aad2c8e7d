import { z } from "zod";
import { defaultOf, type Field } from "../app/field.ts";
import type { Json } from "../json.ts";

/** Kept by the field's uid, so that it follows a rename. */
export interface SavedAnswer {
  uid: string;
  id: string;
  value: Json;
}

/** By field id. A date may be `{ dynamic: "yesterday" }`, which is worked out for each run. */
export type Answers = Record<string, Json>;

export const DYNAMIC_DATES = {
  date: z.object({ dynamic: z.enum(["today", "yesterday"]) }),
  daterange: z.object({ dynamic: z.enum(["last7days", "last30days", "thisMonth", "lastMonth"]) }),
};

export function saveAnswers(fields: readonly Field[], answers: Answers): SavedAnswer[] {
  const given = new Map(Object.entries(answers));
  return fields.flatMap(({ uid, id }) => {
    const value = given.get(id) ?? null;
    return value === null ? [] : [{ uid, id, value }];
  });
}

/** The answers for another version's form. A field that was removed and made again under its id keeps its answer. */
export function answersFor(fields: readonly Field[], saved: readonly SavedAnswer[]): Answers {
  const uids = new Set(fields.map(({ uid }) => uid));
  const byUid = new Map(saved.map((answer) => [answer.uid, answer]));
  const orphans = new Map(saved.filter(({ uid }) => !uids.has(uid)).map((answer) => [answer.id, answer]));
  return Object.fromEntries(
    fields.flatMap(({ uid, id }) => {
      const answer = byUid.get(uid) ?? orphans.get(id);
      return answer ? [[id, answer.value]] : [];
    }),
  );
}

/** What the latest version asks and the live one does not. A schedule answers these ahead, so that going live stops nothing. */
export function comingFields(live: readonly Field[], latest: readonly Field[]): Field[] {
  const [uids, ids] = [new Set(live.map(({ uid }) => uid)), new Set(live.map(({ id }) => id))];
  return latest.filter(({ uid, id }) => !uids.has(uid) && !ids.has(id));
}

/** Fills in dynamic dates and the form's defaults, as they are on `today`. */
export function answersOn(today: string, fields: readonly Field[], answers: Answers): Answers {
  const filled = new Map(Object.entries(answers));
  for (const field of fields) {
    const answer = filled.get(field.id);
    const value = dynamicValue(field, answer, today) ?? answer ?? defaultOf(field, today);
    if (value !== undefined) filled.set(field.id, value);
  }
  return Object.fromEntries(filled);
}

function dynamicValue(field: Field, answer: Json | undefined, today: string): Json | undefined {
  if (field.type === "date") {
    const dynamic_default = DYNAMIC_DATES.date.safeParse(answer).data?.dynamic;
    return dynamic_default && defaultOf({ ...field, dynamic_default }, today);
  }
  if (field.type !== "daterange") return undefined;
  const dynamic_default = DYNAMIC_DATES.daterange.safeParse(answer).data?.dynamic;
  return dynamic_default && defaultOf({ ...field, dynamic_default }, today);
}
