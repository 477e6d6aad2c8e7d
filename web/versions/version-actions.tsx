import { Link } from "@tanstack/react-router";
import { Eye, FlaskConical, GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import { useApp } from "../api/app.ts";
import { Button } from "../ui/button.tsx";
import type { Pair, Shown } from "./edition.ts";
import { RestoreButton } from "./restore-button.tsx";

const HERE = { from: "/apps/$appId/versions", to: "." } as const;

/** Opening and restoring go for the `to` end, or else for the `from` end. */
export function VersionActions({ shown, current }: { shown: Shown; current: number }): ReactNode {
  const app = useApp();
  const ends = shown.kind === "pair" ? [shown.pair.to, shown.pair.from] : [shown.version];
  const versions = ends.filter((end) => typeof end === "number").filter((version) => version <= current);
  const [first] = versions;
  const earlier = versions.find((version) => version < current);
  return (
    <div className="flex flex-wrap justify-end gap-2 max-sm:gap-1.5 max-sm:*:px-2 max-sm:[&_.lucide]:hidden">
      {shown.kind === "pair" && <CompareOutputs {...shown.pair} />}
      {first !== undefined && shown.kind === "pair" && (
        <Button asChild icon={Eye}>
          <Link {...HERE} search={{ version: first }}>
            Open v{first}
          </Link>
        </Button>
      )}
      {earlier !== undefined && shown.kind === "version" && (
        <Button asChild icon={GitCompareArrows}>
          <Link {...HERE} search={{ from: earlier, to: current }}>
            Compare with v{current}
          </Link>
        </Button>
      )}
      {earlier !== undefined && app.can.edit && <RestoreButton key={earlier} version={earlier} current={current} />}
    </div>
  );
}

/** Upstream is another App, which this one's checks cannot run. */
function CompareOutputs({ from, to }: Pair): ReactNode {
  const { id } = useApp();
  if (from === "upstream" || to === "upstream") return null;
  return (
    <Button asChild icon={FlaskConical}>
      <Link to="/apps/$appId/checks" params={{ appId: id }} search={{ from, to }}>
        Compare outputs
      </Link>
    </Button>
  );
}
