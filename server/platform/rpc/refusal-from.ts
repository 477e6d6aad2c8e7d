import { TRPCError } from "@trpc/server";
import pg from "pg";
import { ZodError } from "zod";
import { describeIssue, formatPath } from "../../../shared/result.ts";
import { Refusal } from "./refusal.ts";

// character_not_in_repertoire and untranslatable_character, which is how Postgres answers a NUL.
const UNSTORABLE_TEXT = ["22021", "22P05"];
const NUMBER_OUT_OF_RANGE = "22003";
const MOST_ISSUES = 200;

/** The refusal that an error stands for, or undefined when the fault is ours. */
export function refusalFrom(error: unknown): Refusal | undefined {
  if (error instanceof Refusal) return error;
  if (error instanceof pg.DatabaseError) return fromDatabase(error.code ?? "");
  if (!(error instanceof TRPCError)) return undefined;
  if (error.code === "BAD_REQUEST" && error.cause instanceof ZodError) return fromInput(error.cause);
  return refusalFrom(error.cause);
}

function fromInput(error: ZodError): Refusal {
  const issues = error.issues.slice(0, MOST_ISSUES).map(({ path, message }) => ({
    path: formatPath(path),
    message: message.endsWith("received undefined") ? "This is required." : message,
  }));
  return new Refusal(
    "invalid",
    `The request is not valid. ${issues.slice(0, 3).map(describeIssue).join("; ")}`,
    issues,
  );
}

function fromDatabase(code: string): Refusal | undefined {
  if (UNSTORABLE_TEXT.includes(code))
    return new Refusal("bad_request", "The request holds a NUL character. Remove it.");
  if (code === NUMBER_OUT_OF_RANGE) return new Refusal("bad_request", "A number in the request is too large.");
  return undefined;
}
