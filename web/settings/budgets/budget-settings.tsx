import { useQuery } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTRPC } from "../../api/trpc.ts";
import { useAllApps } from "../../api/use-all-apps.ts";
import { Loaded } from "../../ui/loaded.tsx";
import { Section } from "../../ui/section.tsx";
import { ScopeSection } from "./scope-section.tsx";
import { SCOPES } from "./scopes.ts";

export function BudgetSettings(): ReactNode {
  const trpc = useTRPC();
  const budgets = useQuery(trpc.budgets.list.queryOptions());
  const members = useQuery(trpc.accounts.members.queryOptions()).data ?? [];
  const apps = useAllApps(false).data ?? [];
  const people = members.map(({ id, name, email }) => ({ value: id, label: `${name} (${email})` }));
  const appOptions = apps.map(({ id, name, owner }) => ({ value: id, label: `${name} (${owner.name})` }));
  return (
    <>
      <Section
        title="Budgets"
        description={
          <>
            A run stops before it would pass a budget. Under a budget, every model needs a{" "}
            <Link to="/settings/$section" params={{ section: "models" }} className="link">
              price
            </Link>
            , and a paid search or picture service its{" "}
            <Link to="/settings/$section" params={{ section: "skills" }} className="link">
              fee
            </Link>
            .
          </>
        }
      />
      <Loaded query={budgets}>
        {(list) =>
          SCOPES.map((scope) => (
            <ScopeSection
              key={scope.id}
              scope={scope}
              budgets={list.filter((budget) => budget.scope === scope.id)}
              subjects={scope.id === "person" ? people : appOptions}
            />
          ))
        }
      </Loaded>
    </>
  );
}
