import { useQuery } from "@tanstack/react-query";
import { Check, X } from "lucide-react";
import type { ReactNode } from "react";
import { type Outputs, useTRPC } from "../../api/trpc.ts";
import { Badge } from "../../ui/badge.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { Section } from "../../ui/section.tsx";

type Sandbox = Outputs["workspace"]["status"]["sandbox"];

const JAIL = "Each script runs in a Linux jail, with no network and none of this machine's data.";

const BACKENDS: Record<Sandbox["backend"], { name: string; meaning: string }> = {
  bubblewrap: { name: "Bubblewrap", meaning: JAIL },
  unshare: { name: "Linux namespaces (unshare)", meaning: JAIL },
  quickjs: { name: "QuickJS", meaning: "Scripts run in WebAssembly: plain JavaScript only, without Node's modules." },
  none: {
    name: "None",
    meaning: "Scripts can read this machine's files and reach its network. Run only Apps that you trust.",
  },
};

const LANGUAGES = [
  { id: "node", name: "JavaScript" },
  { id: "python", name: "Python" },
] as const;

export function SandboxSettings(): ReactNode {
  const status = useQuery(useTRPC().workspace.status.queryOptions());
  return (
    <Section
      title="Sandbox"
      description="Where script stages run. The server tests it at each start, and picks the best that works."
    >
      <Loaded query={status}>{({ sandbox }) => <SandboxFacts {...sandbox} />}</Loaded>
    </Section>
  );
}

function SandboxFacts({ backend, languages, notes }: Sandbox): ReactNode {
  return (
    <>
      <dl className="divide-y rounded-lg border">
        <Fact term="Isolation">
          <p className="font-medium">{BACKENDS[backend].name}</p>
          <p className="text-muted">{BACKENDS[backend].meaning}</p>
        </Fact>
        {LANGUAGES.map(({ id, name }) => (
          <Fact key={id} term={name}>
            {languages.includes(id) ? (
              <Badge tone="success" icon={Check}>
                Available
              </Badge>
            ) : (
              <Badge tone="warning" icon={X}>
                Not available
              </Badge>
            )}
          </Fact>
        ))}
      </dl>
      {notes.map((note) => (
        <Notice key={note}>{note}</Notice>
      ))}
    </>
  );
}

function Fact({ term, children }: { term: string; children: ReactNode }): ReactNode {
  return (
    <div className="flex gap-3 px-3.5 py-2.5">
      <dt className="w-28 shrink-0 text-muted">{term}</dt>
      <dd className="min-w-0">{children}</dd>
    </div>
  );
}
