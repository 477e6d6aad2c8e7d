import { TRPCClientError } from "@trpc/client";
import { z } from "zod";

const refusalSchema = z.object({
  code: z.string(),
  message: z.string(),
  issues: z.array(z.looseObject({ path: z.string(), message: z.string() })),
});
type Refusal = z.output<typeof refusalSchema>;

/** Why the server said no, or null if the error is of another kind. */
export function refusalOf(error: unknown): Refusal | null {
  return (error instanceof TRPCClientError && refusalSchema.safeParse(error.data?.refusal).data) || null;
}

export function isUnreachable(error: unknown): boolean {
  return error instanceof TRPCClientError && !error.data;
}

/** Any error, as a sentence for the person who met it. */
export function messageOf(error: unknown): string {
  if (isUnreachable(error)) return "The server cannot be reached. Check your connection and try again.";
  return refusalOf(error)?.message ?? (error instanceof Error ? error.message : "Something went wrong. Try again.");
}

/** The problems that the server listed, beyond what its message says. */
export function issuesOf(error: unknown): Refusal["issues"] {
  const refusal = refusalOf(error);
  return refusal?.issues.filter(({ message }) => message !== refusal.message) ?? [];
}

/** What the server said about one key of the input. */
export function fieldError(error: unknown, key: string): string | undefined {
  return refusalOf(error)?.issues.find((issue) => issue.path === key)?.message;
}

/** The error, unless its issues already show beside their fields. */
export function formError(error: unknown): unknown {
  return refusalOf(error)?.issues.length ? null : error;
}
