import { useState } from "react";
import type { z } from "zod";
import { parseJsonText, stringifyJson } from "../../shared/json.ts";

const OWNER = "stagecraft.owner";

/** Keeps unsaved input for as long as this browser tab lives, or until sign-out. `undefined` forgets it. */
export function writeToTab(key: string, value: unknown): void {
  try {
    if (value === undefined) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, stringifyJson(value));
  } catch {
    // It is larger than the browser will keep. An older one must not come back in its place.
    sessionStorage.removeItem(key);
  }
}

export function readFromTab<T>(key: string, schema: z.ZodType<T>): T | undefined {
  return schema.safeParse(parseJsonText(sessionStorage.getItem(key) ?? "null")).data;
}

/** State that a reload, or leaving the page and coming back, does not lose. Setting `undefined` forgets it. */
export function useTabState<T>(key: string, schema: z.ZodType<T>): [T | undefined, (value: T | undefined) => void] {
  const [held, hold] = useState(() => ({ key, value: readFromTab(key, schema) }));
  if (held.key !== key) hold({ key, value: readFromTab(key, schema) });
  function set(value: T | undefined): void {
    hold({ key, value });
    writeToTab(key, value);
  }
  return [held.value, set];
}

/** A session can end without a sign-out. What its person left in the tab is not for whoever signs in next. */
export function claimTab(userId: string): void {
  const owner = sessionStorage.getItem(OWNER);
  if (owner === userId) return;
  if (owner !== null) sessionStorage.clear();
  sessionStorage.setItem(OWNER, userId);
}
