import type { ReactNode } from "react";
import type { Abilities, ContextSize } from "../../../shared/models/provider.ts";
import type { Outputs } from "../../api/trpc.ts";
import { Notice } from "../../ui/notice.tsx";
import { formatCount, joinFacts } from "../../ui/quantities.ts";

/** Below this, a few tools and one page of input already fill the context. */
const SMALL_CONTEXT_TOKENS = 16_384;
const UNKNOWN = "Not found out";

const TOOLS: Record<Abilities["tools"], { answer: string; fact: string }> = {
  native: { answer: "Yes", fact: "Uses tools" },
  prompted: { answer: "Yes, described in the prompt", fact: "Uses tools described in the prompt" },
  none: { answer: "No", fact: "No tools" },
};

/** What a test found, with what to do about anything that will get in the way. */
function AbilityList({ abilities }: { abilities: Partial<Abilities> }): ReactNode {
  const { tools, schema, images, context } = abilities;
  const rows = [
    ["Uses tools", tools && TOOLS[tools].answer],
    ["Keeps to a JSON format", yesOrNo(schema)],
    ["Reads images", yesOrNo(images)],
    ["Context size", context && sizeOf(context)],
  ];
  return (
    <>
      <dl aria-label="What the model can do" className="divide-y rounded-md border">
        {rows.map(([question, answer]) => (
          <div key={question} className="grid grid-cols-2 gap-3 px-3 py-1.5 sm:grid-cols-[11rem_1fr]">
            <dt className="text-muted">{question}</dt>
            <dd className={answer ? "font-medium" : "text-muted"}>{answer ?? UNKNOWN}</dd>
          </div>
        ))}
      </dl>
      {[tools, schema, images, context].includes(undefined) && (
        <p className="text-muted text-sm">What was not found out is tried again when a run first needs it.</p>
      )}
      {tools === "none" && (
        <Notice tone="warning" title="This model cannot use tools">
          A stage with skills fails on it. Choose another model for those.
        </Notice>
      )}
      {isSmallAndCut(context) && (
        <Notice tone="warning" title="The context is small, and the server cuts longer input">
          A stage whose input does not fit fails. Raise the context size on the server, then test again. In Ollama, that
          is the context length in its settings, or OLLAMA_CONTEXT_LENGTH.
        </Notice>
      )}
    </>
  );
}

/** One line, of what is known. */
export function AbilitySummary({ abilities }: { abilities: Partial<Abilities> }): ReactNode {
  const { tools, schema, images, context } = abilities;
  const size = context && sizeOf(context);
  const facts = joinFacts(
    tools && TOOLS[tools].fact,
    schema !== undefined && (schema ? "Keeps to a JSON format" : "No JSON format"),
    images !== undefined && (images ? "Reads images" : "No images"),
    size && `Context of ${size.toLowerCase()}`,
  );
  return facts && <p className="-mt-2 text-muted text-sm">{facts}</p>;
}

export function isSmallAndCut(context: ContextSize | undefined): boolean {
  return context?.cuts === true && context.tokens !== null && context.tokens < SMALL_CONTEXT_TOKENS;
}

interface TestOutcomeProps {
  isPending: boolean;
  result: Outputs["models"]["test"] | undefined;
}

export function TestOutcome({ isPending, result }: TestOutcomeProps): ReactNode {
  if (isPending) {
    return (
      <div key="waiting" ref={reveal} className="scroll-mb-5">
        <Notice title="Testing the model">
          It is asked for a reply, then tried with a tool, a JSON format, an image and a long text. On your own machine
          this can take a few minutes.
        </Notice>
      </div>
    );
  }
  return (
    result && (
      <div key="result" ref={reveal} className="flex scroll-mb-5 flex-col gap-2">
        <Notice tone={result.ok ? "success" : "danger"}>{result.message}</Notice>
        {result.abilities && <AbilityList abilities={result.abilities} />}
      </div>
    )
  );
}

function yesOrNo(found: boolean | undefined): string | undefined {
  return found === undefined ? undefined : found ? "Yes" : "No";
}

function sizeOf({ tokens, at_least }: ContextSize): string | undefined {
  if (tokens !== null) return formatCount(tokens, "token");
  return at_least === undefined ? undefined : `At least ${formatCount(at_least, "token")}`;
}

/** In a short window, the end of the dialog is below its fold. */
function reveal(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: "nearest" });
}
