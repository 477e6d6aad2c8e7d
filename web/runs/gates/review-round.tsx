import { Repeat } from "lucide-react";
import type { ReactNode } from "react";
import type { Outputs } from "../../api/trpc.ts";
import { ArtifactPair } from "../compare/artifact-pair.tsx";
import { describeDecision } from "./describe-decision.ts";

type Details = Outputs["gates"]["get"];
export type GateLoop = NonNullable<Details["loop"]>;

/** What a request for changes does in a loop's last round. */
export function describeLastRequest({ on_limit }: GateLoop): string {
  return on_limit === "fail"
    ? "a request for changes starts no other, and fails instead"
    : "a request for changes starts no other, and the run goes on with this as it is, marked as not approved";
}

/** Which round a review is of, and what was said in the last. */
export function ReviewRound({ loop }: { loop: GateLoop }): ReactNode {
  const { round, max_rounds, takes_changes, earlier } = loop;
  return (
    <section aria-label="Round" className="flex max-h-32 shrink-0 gap-2 overflow-y-auto border-b bg-subtle px-4 py-1.5">
      <Repeat size={14} className="mt-0.75 text-muted" />
      <div className="wrap-anywhere min-w-0">
        <p>
          <b className="font-semibold">
            Round {round} of {max_rounds}
          </b>
          {takes_changes && round >= max_rounds && (
            <span className="text-warning">. This is the last round: {describeLastRequest(loop)}.</span>
          )}
        </p>
        {earlier?.gate.response && (
          <p className="whitespace-pre-wrap">
            <span className="text-muted">
              {describeDecision(earlier.gate)} in round {earlier.gate.round}:
            </span>{" "}
            {earlier.gate.response}
          </p>
        )}
      </div>
    </section>
  );
}

/** A review's tab with the differences from what the reviewer saw last, if any port was there then. */
export function changesSince({ loop, ports }: Details): { label: string; content: ReactNode } | undefined {
  const earlier = loop?.earlier;
  const pairs = ports.flatMap(({ port_id, artifact }) => {
    const before = earlier?.ports.find((port) => port.port_id === port_id);
    return before ? { ...before, after: artifact } : [];
  });
  if (!earlier || pairs.length === 0) return undefined;
  const then = `round ${earlier.gate.round}`;
  return {
    label: `Changes since ${then}`,
    content: pairs.map(({ port_id, artifact, edited, after }) => (
      <ArtifactPair
        key={port_id}
        heading={edited ? `${port_id}, against the edited copy of ${then}` : port_id}
        titles={[edited ? `As edited in ${then}` : `In ${then}`, "Now"]}
        opensOn="changes"
        before={artifact}
        after={after}
        className="max-h-[70dvh] shrink-0 overflow-hidden rounded-lg border"
      />
    )),
  };
}
