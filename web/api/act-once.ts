import type { Mutation, MutationCache } from "@tanstack/react-query";
import type { TRPCLink } from "@trpc/client";
import { tap } from "@trpc/server/observable";
import { nanoid } from "nanoid";
import type { AppRouter } from "../../server/entry/http/features.ts";
import { stringifyJson } from "../../shared/json.ts";
import { isUnreachable } from "./refusal.ts";

/** The usual limit of a double click. */
export const DOUBLE_PRESS_MS = 500;
/** Shorter than the server keeps a reply. */
const RETRY_MS = 30 * 60_000;

/** They do no harm twice, and the page sends them unasked, between a person's first try and their second. */
const REPEATABLE = new Set([
  "drafts.patch",
  "apps.check",
  "apps.checkAccess",
  "files.preview",
  "notices.read",
  "triggers.listen",
  "storedTables.previewImport",
]);

interface Press {
  control: Element | null;
  at: number;
  started: Mutation[];
}

/**
 * Once a press has started a mutation, its echo reaches nothing: the second click of a double click, wherever it lands;
 * a key that is held; a second tap or Enter on the same control, at once or while the mutation is under way. A control's
 * own `busy` cannot do this. It shows a frame too late, and a quick server has answered before the second click.
 */
export function ignoreRepeatedPresses(mutations: MutationCache): void {
  let press: Press = { control: null, at: 0, started: [] };
  const startAfresh = (control: Element | null, at: number): void => {
    press = { control, at, started: [] };
  };
  const hasActed = (): boolean => press.started.some(({ state }) => state.status !== "error");
  const ignore = (event: Event): void => {
    event.preventDefault();
    event.stopImmediatePropagation();
  };

  mutations.subscribe((event) => {
    if (event.type === "added") press.started.push(event.mutation);
  });

  function onPress(event: UIEvent, control: Element | null): void {
    // Switching something on and off again is two acts.
    const isSame = control === press.control && !control?.matches("input, [aria-checked], [aria-pressed]");
    const isSoon =
      event.timeStamp - press.at < DOUBLE_PRESS_MS || press.started.some(({ state }) => state.status === "pending");
    if (hasActed() && (event.detail > 1 || (isSame && isSoon))) ignore(event);
    else startAfresh(control, event.timeStamp);
  }

  function onClick(event: MouseEvent): void {
    if (event.target instanceof Element) onPress(event, event.target.closest("button, a") ?? event.target);
  }

  /** Enter and Space alone press a control by clicking it. */
  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" && event.key !== " ") startAfresh(null, 0);
    else if (event.repeat && hasActed()) ignore(event);
    else if (event.ctrlKey || event.metaKey) onPress(event, document.documentElement);
  }

  addEventListener("click", onClick, true);
  addEventListener("keydown", onKeyDown, true);
  addEventListener("input", () => startAfresh(null, 0), true);
}

/**
 * Gives each mutation an idempotency key, in `context`. The same request keeps its key until the server has answered it,
 * so trying again after a lost reply does not act twice. Any other request in between makes it a new one.
 */
export const addIdempotencyKey: TRPCLink<AppRouter> = () => {
  let unanswered: { request: string; key: string; at: number } | undefined;
  return ({ op, next }) => {
    if (op.type !== "mutation" || REPEATABLE.has(op.path)) return next(op);
    const request = stringifyJson([op.path, op.input]);
    const isRetry = unanswered?.request === request && Date.now() - unanswered.at < RETRY_MS;
    const call = isRetry && unanswered ? unanswered : { request, key: nanoid(), at: Date.now() };
    unanswered = call;
    const noteAnswer = (): void => {
      if (unanswered === call) unanswered = undefined;
    };
    return next({ ...op, context: { ...op.context, idempotencyKey: call.key } }).pipe(
      tap({ next: noteAnswer, error: (error) => isUnreachable(error) || noteAnswer() }),
    );
  };
};
