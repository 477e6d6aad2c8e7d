import type { Gate } from "../../../shared/run/run.ts";

/** Where a gate stands, in a sentence without its full stop. */
export function describeDecision({ status, kind, decided_by }: Gate): string {
  const person = decided_by ?? "Someone";
  switch (status) {
    case "pending":
      return "Waiting for an answer";
    case "approved":
      return kind === "question" ? `${person} answered` : `${person} approved`;
    case "changes_requested":
      return `${person} requested changes`;
    case "rejected":
      if (kind === "approval") return `${person} declined the call`;
      return kind === "review" ? `${person} rejected it` : `${person} stopped it here`;
    case "done":
      return `${person} said that the call happened`;
    case "retry":
      return `${person} asked to send the call again`;
    case "expired":
      return "Nobody answered in time";
    case "cancelled":
      return "No answer is needed any more";
  }
}
