import { useNavigate, useSearch } from "@tanstack/react-router";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { AppDefinition } from "../../shared/app/definition.ts";
import { exampleName, filesIn } from "../../shared/app/example.ts";
import { fieldName } from "../../shared/app/field.ts";
import type { CheckResult } from "../../shared/checks/check-run.ts";
import type { Cell, ComparedExample } from "../../shared/checks/compare-results.ts";
import { describeAnswer } from "../../shared/run/run-title.ts";
import { useApp } from "../api/app.ts";
import { IconButton } from "../ui/icon-button.tsx";
import { describeMoment } from "../ui/moment.tsx";
import { formatCount, joinFacts } from "../ui/quantities.ts";
import { Select } from "../ui/select.tsx";
import { ExampleActions } from "./example-actions.tsx";
import type { ListedExample } from "./listed-example.ts";
import { OutputDiffs } from "./output-diffs.tsx";
import type { Sides } from "./use-sides.ts";
import { Verdicts } from "./verdicts.tsx";

interface ExamplePaneProps {
  definition: AppDefinition;
  row: ComparedExample<ListedExample>;
  sides: Sides;
}

/** One example: its answers, how each check came out on each side, and what differs between the outputs. */
export function ExamplePane({ definition, row: { example, before, after }, sides }: ExamplePaneProps): ReactNode {
  const canEdit = useApp().can.edit;
  const navigate = useNavigate({ from: "/apps/$appId/checks" });
  const repeats = (after ?? before)?.results ?? [];
  const telling = repeats.find(({ status }) => status === after?.status)?.repeat;
  const { repeat = telling ?? 1 } = useSearch({ from: "/workspace/apps/$appId/checks" });
  const resultIn = (cell: Cell | undefined): CheckResult | undefined => cell?.results[repeat - 1] ?? cell?.results[0];
  const shown = sides.all.map((side) => ({ label: side.label, result: resultIn(side === sides.to ? after : before) }));
  const { saved } = example;
  return (
    <section
      aria-label={exampleName(example)}
      className="flex min-h-0 min-w-0 flex-1 flex-col max-lg:border-t lg:border-l"
    >
      <div className="flex shrink-0 items-center gap-2 border-b px-4 py-2.5">
        <div className="min-w-0 flex-1">
          <h2 className="truncate font-semibold text-md">{exampleName(example)}</h2>
          <p className="text-muted text-sm">
            {saved
              ? joinFacts(
                  `Kept by ${saved.author} ${describeMoment(saved.created_at)}`,
                  saved.reviews > 0 && formatCount(saved.reviews, "review decision"),
                  "seen only by editors",
                )
              : "Part of the App, so it is forked and exported with it"}
          </p>
        </div>
        {repeats.length > 1 && (
          <Select
            aria-label="Repeat"
            value={repeat}
            options={repeats.map((each) => ({
              value: each.repeat,
              label: `Repeat ${each.repeat}: ${each.status.replaceAll("_", " ")}`,
            }))}
            onChange={(chosen) => navigate({ search: (address) => ({ ...address, repeat: chosen }), replace: true })}
          />
        )}
        {canEdit && <ExampleActions example={example} />}
        <IconButton
          icon={X}
          label="Close the example"
          onClick={() => navigate({ search: ({ from, to }) => ({ from, to }) })}
        />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div tabIndex={0} className="flex flex-col gap-3 overflow-y-auto p-4 -outline-offset-2 *:shrink-0">
        <Answers definition={definition} example={example} />
        <Verdicts checks={example.checks} sides={shown} />
        <OutputDiffs sides={shown} />
      </div>
    </section>
  );
}

function Answers({ definition, example }: { definition: AppDefinition; example: ListedExample }): ReactNode {
  const given = new Map(Object.entries(example.input));
  const answers = definition.input_schema.flatMap((field) => {
    const answer = given.get(field.id);
    if (answer === undefined || answer === "") return [];
    const names = filesIn(answer).map(({ name }) => name);
    return [{ key: field.id, label: fieldName(field), words: names.join(", ") || describeAnswer(field, answer) }];
  });
  const files = example.saved?.files.length ? [{ key: "", label: "Files", words: example.saved.files.join(", ") }] : [];
  return (
    <dl className="grid grid-cols-[fit-content(30%)_1fr] gap-x-4 gap-y-1 empty:hidden">
      {[...answers, ...files].map(({ key, label, words }) => (
        <div key={key} className="contents">
          <dt className="text-muted">{label}</dt>
          <dd className="wrap-anywhere line-clamp-4 whitespace-pre-wrap">{words}</dd>
        </div>
      ))}
    </dl>
  );
}
