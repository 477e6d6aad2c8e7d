import { z } from "zod";

const REPO = /^(?:https:\/\/[^/]+\/)?([\w-]+\/(?!\.+(?:\/|$))[\w.-]+?)(?:\.git)?\/?$/;

/** Comes out as the repository's path in the API. */
export const repoArgument = z
  .string()
  .trim()
  .refine((text) => /[^./]/.test(REPO.exec(text)?.[1]?.split("/")[1] ?? ""), "Write it as owner/name.")
  .transform((text) => `/repos/${REPO.exec(text)?.[1]}`)
  .describe("The repository, as owner/name.");

export const numberArgument = z
  .int()
  .min(1)
  .max(2 ** 31)
  .describe("Its number.");

export function commaList(text: string | undefined): string[] | undefined {
  return text?.split(",").flatMap((part) => part.trim() || []);
}
