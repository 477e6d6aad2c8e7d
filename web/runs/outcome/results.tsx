import { type ReactNode, useState } from "react";
import { RevisableView } from "../../chat/revisable-view.tsx";
import { Tabs } from "../../ui/tabs.tsx";
import type { RunResult } from "./results-of.ts";

export function Results({ runId, results }: { runId: string; results: RunResult[] }): ReactNode {
  const [chosenId, setChosenId] = useState<string>();
  const shown = results.find(({ artifact }) => artifact.id === chosenId) ?? results[0];
  if (!shown) return null;
  return (
    <section aria-label="Results" className="flex min-h-0 flex-1 flex-col">
      {results.length === 1 ? (
        <RevisableView runId={runId} {...shown} isMain className="flex-1" />
      ) : (
        <Tabs
          label="Results"
          className="flex-1"
          tabs={results.map(({ title, artifact }) => ({ value: artifact.id, label: title }))}
          value={shown.artifact.id}
          onChange={setChosenId}
        >
          <RevisableView runId={runId} artifact={shown.artifact} isMain className="flex-1" />
        </Tabs>
      )}
    </section>
  );
}
