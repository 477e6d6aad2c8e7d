import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import type { SharedUse } from "../../shared/connects/readiness.ts";
import { useApp } from "../api/app.ts";
import { useActor } from "../api/session.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { AskButton } from "./ask-button.tsx";
import type { ConsentSubject } from "./use-connects.ts";

/** An editor has the button instead. */
const POINTER_TO_SETTINGS = / An editor can ask [^.]*\.$/;

/** Which shared connect a run would use, or what keeps it from that. */
export function SharedNotice({ use, subject }: { use: SharedUse; subject: ConsentSubject }): ReactNode {
  const { provider, name, account, status, problem, blocks } = use;
  const { can } = useApp();
  if (status === "ready") {
    return (
      <Notice title={`Uses the shared connect “${name}”`}>
        At {provider.name} it acts as {account ?? "the team"}
        {subject.as_app ? "" : ", and not as you"}. Each use is in the audit log.
      </Notice>
    );
  }
  const titles = {
    ungranted: `This App ${blocks ? "needs" : "can use"} a shared ${provider.name} connect`,
    revoked: `The grant of “${name}” was revoked`,
    outgrown: "This App needs a new grant",
    lapsed: `“${name}” must be connected again`,
    too_narrow: `“${name}” lacks a permission`,
  };
  const action =
    status === "lapsed" || status === "too_narrow" ? (
      <OpenSharedConnects />
    ) : (
      <AskButton
        variant={blocks ? "primary" : "secondary"}
        providerId={provider.id}
        isRenewal={status === "outgrown"}
        wish={{ for_runs: true, with_draft: subject.draft ?? false }}
      />
    );
  const isHeld = status === "outgrown" && subject.trigger !== undefined;
  return (
    <Notice tone={blocks ? "warning" : "neutral"} title={titles[status]} action={action}>
      {can.edit ? problem?.replace(POINTER_TO_SETTINGS, "") : problem} {!blocks && "It also runs without it."}
      {isHeld &&
        "Until there is a new grant, this stays on the last version that is covered, unless it is pinned or there is none."}
    </Notice>
  );
}

export function OpenSharedConnects(): ReactNode {
  if (useActor().role !== "admin") return null;
  return (
    <Button asChild size="sm">
      <Link to="/settings/$section" params={{ section: "connects" }} hash="shared-connects">
        Open Shared connects
      </Link>
    </Button>
  );
}
