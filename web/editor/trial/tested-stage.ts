import { z } from "zod";
import { readFromTab, writeToTab } from "../../ui/tab-storage.ts";

const testedKey = (runId: string): string => `stagecraft:tested:${runId}`;

/** A run does not record that it tests one stage, so the tab that showed it does, for the way back to it. */
export function testedIn(runId: string): string | undefined {
  return readFromTab(testedKey(runId), z.string());
}

export function rememberTested(runId: string, stageId: string): void {
  writeToTab(testedKey(runId), stageId);
}
