import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { COPY, type ImportNeed } from "../../shared/app/import-needs.ts";
import { typedValue } from "../../shared/variables.ts";
import { useActor } from "../api/session.ts";
import { useTRPC } from "../api/trpc.ts";
import { useAllApps } from "../api/use-all-apps.ts";
import { useUsableTables } from "../api/use-usable-tables.ts";
import { WhomToAsk } from "../settings/variables/variable-dialog.tsx";
import { Input } from "../ui/input.tsx";
import { Labelled } from "../ui/labelled.tsx";
import { Select, type SelectOption } from "../ui/select.tsx";

export interface ImportAnswers {
  /** Null takes a reviewer out. */
  replacements: ReadonlyMap<string, string | null>;
  variables: ReadonlyMap<string, string>;
}

export const NO_ANSWERS: ImportAnswers = { replacements: new Map(), variables: new Map() };

interface ImportQuestionsProps {
  needs: ImportNeed[];
  answers: ImportAnswers;
  onChange: (answers: ImportAnswers) => void;
}

const [NOBODY, LATER] = ["nobody", "later"];
const MOST_USERS_NAMED = 3;

/** Asks what takes the place of each thing that a file names and this workspace lacks. */
export function ImportQuestions({ needs, answers, onChange }: ImportQuestionsProps): ReactNode {
  const isAdmin = useActor().role === "admin";
  const choicesFor = useChoices(needs);

  function replace(id: string, choice: string): void {
    const replacements = new Map(answers.replacements);
    if (choice === LATER) replacements.delete(id);
    else replacements.set(id, choice === NOBODY ? null : choice);
    onChange({ ...answers, replacements });
  }

  function chosen({ id, is_required, replacement }: ImportNeed): string | undefined {
    if (answers.replacements.has(id)) return answers.replacements.get(id) ?? NOBODY;
    return is_required ? (replacement ?? undefined) : LATER;
  }

  return (
    <section aria-label="What to use here" className="flex shrink-0 flex-col gap-3">
      <div>
        <h3 className="font-semibold text-md">What to use here</h3>
        <p className="text-muted">The file names these from the workspace that it came from.</p>
      </div>
      <div className="grid gap-x-4 gap-y-3 sm:grid-cols-2">
        {needs.map((need) => {
          const { kind, id, used_by } = need;
          const more = used_by.length - MOST_USERS_NAMED;
          const users = `Used by ${used_by.slice(0, MOST_USERS_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}.`;
          const label = <span className="wrap-anywhere">{labelOf(need)}</span>;
          if (kind !== "variable") {
            const isLeftOut = chosen(need) === NOBODY;
            return (
              <Labelled
                key={`${kind} ${id}`}
                label={label}
                hint={`${users}${isLeftOut ? " A review that is left with no reviewer goes to whoever runs the App." : ""}`}
              >
                <Select value={chosen(need)} options={choicesFor(need)} onChange={(choice) => replace(id, choice)} />
              </Labelled>
            );
          }
          const hint = isAdmin ? (
            `${users} Every member can read it. ${describeValue(answers.variables.get(id))}`
          ) : (
            <>
              {users} You can import the App now, and it runs once this is added. <WhomToAsk />
            </>
          );
          return (
            <Labelled key={`${kind} ${id}`} label={label} hint={hint}>
              <Input
                disabled={!isAdmin}
                spellCheck={false}
                placeholder={isAdmin ? "Its value" : "Only an admin can add it"}
                value={answers.variables.get(id) ?? ""}
                onChange={({ target }) =>
                  onChange({ ...answers, variables: new Map(answers.variables).set(id, target.value) })
                }
              />
            </Labelled>
          );
        })}
      </div>
    </section>
  );
}

function describeValue(text: string | undefined): string {
  if (!text) return "Until it has a value, the App cannot run.";
  const value = typedValue(text);
  if (typeof value === "string") return "It is stored as a text.";
  return `It is stored as ${typeof value === "number" ? "a number" : "yes or no"}. For a text, put it in double quotes.`;
}

function labelOf({ kind, id, name }: ImportNeed): string {
  switch (kind) {
    case "reviewer":
      return `Reviewer in place of ${id}`;
    case "group":
      return "Reviewers in place of a group";
    case "app":
      return name ? `Child App: ${name}` : "Child App that is not in the file";
    case "table":
      return "Stored table";
    case "variable":
      return `Variable: ${id}`;
  }
}

function useChoices(needs: ImportNeed[]): (need: ImportNeed) => SelectOption<string>[] {
  const asks = (...kinds: ImportNeed["kind"][]): boolean => needs.some(({ kind }) => kinds.includes(kind));
  const directory = useQuery(
    useTRPC().groups.directory.queryOptions(undefined, { enabled: asks("reviewer", "group") }),
  ).data;
  const apps = useAllApps(false, { enabled: asks("app") }).data ?? [];
  const tables = useUsableTables(asks("table")).data ?? [];
  return ({ kind, id, has_copy, is_required }) => {
    const later = is_required ? [] : [{ value: LATER, label: "Choose later, on the canvas" }];
    if (kind === "table") return [...later, ...tables.map((table) => ({ value: table.id, label: table.name }))];
    if (kind === "app") {
      const here = apps.map((app) => ({
        value: app.id,
        label: app.id === id ? `${app.name}, which is here already` : `${app.name} (${app.owner.name})`,
      }));
      return [...(has_copy ? [{ value: COPY, label: "The copy in the file, as a new App" }] : []), ...here];
    }
    return [
      ...later,
      ...(directory?.groups ?? []).map((group) => ({ value: group.id, label: `${group.name} (group)` })),
      ...(directory?.members ?? []).map(({ name, email }) => ({ value: email, label: `${name} (${email})` })),
      { value: NOBODY, label: "Nobody" },
    ];
  };
}
