import { useQuery } from "@tanstack/react-query";
import { useSearch } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTRPC } from "../../api/trpc.ts";
import { Loaded } from "../../ui/loading.tsx";
import { Notice } from "../../ui/notice.tsx";
import { BuiltInSkills } from "./built-in-skills.tsx";
import { OwnSkills } from "./own-skills.tsx";
import { SkillPage } from "./skill-page.tsx";

const SIGN_IN_FAULTS = {
  denied: "The sign-in was refused or cancelled at the other service, so nothing changed.",
  expired: "That sign-in took too long, or someone else began it. Authorize again.",
  failed: "The other service gave no token for your sign-in. Try again; the server’s log has its reason.",
};

export function SkillSettings(): ReactNode {
  const { skill, add, signed } = useSearch({ from: "/workspace/settings/$section" });
  const entries = useQuery(useTRPC().skills.list.queryOptions());
  return (
    <Loaded query={entries}>
      {(list) => (
        <>
          {signed && <Notice tone="danger">{SIGN_IN_FAULTS[signed]}</Notice>}
          {skill || add ? (
            <SkillPage key={skill ?? add} entry={list.find(({ id }) => id === skill)} start={skill ? undefined : add} />
          ) : (
            <>
              <OwnSkills entries={list} />
              <BuiltInSkills ownIds={list.map(({ id }) => id)} />
            </>
          )}
        </>
      )}
    </Loaded>
  );
}
