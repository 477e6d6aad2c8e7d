import type { ReactNode } from "react";
import { Block, Hint } from "../../../editor/panels/layout/block.tsx";
import { ErrorNotice } from "../../../ui/error-notice.tsx";
import { Spinner } from "../../../ui/spinner.tsx";
import type { PreviewTable } from "./preview-tables.ts";
import type { Preview } from "./use-preview.ts";

const BASES: Record<PreviewTable["basis"], string> = {
  sample: "On made-up rows",
  part: "On the first rows only",
  pin: "On pinned rows",
  run: "On your last run's rows",
};

interface PreviewBlockProps {
  preview: Preview;
  basis: PreviewTable["basis"] | undefined;
  children: ReactNode;
}

/** Shows its children once there is a table to show. */
export function PreviewBlock({ preview, basis, children }: PreviewBlockProps): ReactNode {
  const source = basis && !preview.isLoading && !preview.error && (
    <span className="mr-1.25 text-muted text-sm">{BASES[basis]}</span>
  );
  return (
    <Block title="Preview" action={source}>
      {obstacleIn(preview) ?? children}
    </Block>
  );
}

function obstacleIn({ error, isLoading, inputs: [input] }: Preview): ReactNode {
  if (error) return <ErrorNotice error={error} />;
  if (isLoading) return <Spinner />;
  return input ? undefined : (
    <Hint>Rows appear here once it takes a table whose columns are declared, or that a test run has filled.</Hint>
  );
}
