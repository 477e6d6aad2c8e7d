import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { type ReactNode, useMemo } from "react";
import { neededSkills } from "../../../shared/app/needed-skills.ts";
import { diffDefinitions } from "../../../shared/change/diff.ts";
import { modelCallOf } from "../../../shared/kinds/registry.ts";
import { useApp } from "../../api/app.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Notice } from "../../ui/notice.tsx";
import { formatCount } from "../../ui/quantities.ts";

export function ModelHint(): ReactNode {
  const needsModel = useApp().stages.some(modelCallOf);
  const isAdmin = useActor().role === "admin";
  const { data } = useQuery(useTRPC().models.status.queryOptions(undefined, { enabled: needsModel }));
  if (!needsModel || data?.configured !== false) return null;
  const setUp = (
    <Button asChild size="sm">
      <Link to="/settings/$section" params={{ section: "models" }}>
        Open Models
      </Link>
    </Button>
  );
  return (
    <Notice tone="warning" title="This App needs a model" action={isAdmin && setUp}>
      None is set up yet, so its agent stages will fail. {!isAdmin && "Ask an admin to add one in Settings."}
    </Notice>
  );
}

/** The App's skills that would fail, told before a model is paid to find out. */
export function SkillHints(): ReactNode {
  const app = useApp();
  const isAdmin = useActor().role === "admin";
  const skills = useQuery(useTRPC().workspace.capabilities.queryOptions()).data?.skills;
  if (!skills) return null;
  const setUp = (
    <Button asChild size="sm">
      <Link to="/settings/$section" params={{ section: "skills" }}>
        Open Skills
      </Link>
    </Button>
  );
  return neededSkills(app, skills).map((id) => {
    const skill = skills.find((known) => known.id === id);
    const fault = skill ? skill.notReady : "It is not installed on this server, so a stage that needs it will fail.";
    return (
      fault && (
        <Notice key={id} tone="warning" title={`This App needs the skill ${id}`} action={(isAdmin || !skill) && setUp}>
          {fault}
        </Notice>
      )
    );
  });
}

/** Saving refuses errors, but an imported or restored version may hold some. */
export function ErrorHint(): ReactNode {
  const app = useApp();
  const errors = app.warnings.filter(({ severity }) => severity === "error");
  if (errors.length === 0) return null;
  const mend = (
    <Button asChild size="sm">
      <Link to="/apps/$appId/design" params={{ appId: app.id }}>
        Open Design
      </Link>
    </Button>
  );
  return (
    <Notice
      tone="danger"
      title={`This version has ${formatCount(errors.length, "error")}`}
      action={app.can.edit && mend}
    >
      {errors[0]?.message.replaceAll("`", "")} {!app.can.edit && `Ask ${app.owner.name} to mend it.`}
    </Notice>
  );
}

/** Tells an editor who has just come from the canvas that the run will go without their edits. */
export function UnsavedHint(): ReactNode {
  const app = useApp();
  const { data: draft } = useQuery(
    useTRPC().drafts.get.queryOptions({ app_id: app.id }, { enabled: app.can.edit, gcTime: 0 }),
  );
  const unsaved = useMemo(() => (draft ? diffDefinitions(draft.base, draft.definition).length : 0), [draft]);
  if (unsaved === 0) return null;
  return (
    <Notice>
      This runs v{app.version}, without the {formatCount(unsaved, "unsaved change")} in{" "}
      <Link to="/apps/$appId/design" params={{ appId: app.id }} className="link">
        Design
      </Link>
      .
    </Notice>
  );
}
