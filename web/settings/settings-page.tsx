import { Link, lazyRouteComponent, useParams } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Lock, SearchX } from "lucide-react";
import type { ComponentType, ReactNode } from "react";
import { useActor } from "../api/session.ts";
import { EmptyState } from "../ui/empty-state.tsx";
import { PageHeader } from "../ui/page-header.tsx";
import { TAB_CLASSES } from "../ui/tabs.tsx";

export function SettingsPage(): ReactNode {
  const { section: id } = useParams({ from: "/workspace/settings/$section" });
  const isAdmin = useActor().role === "admin";
  const allowed = SECTIONS.filter((section) => isAdmin || !section.adminOnly);
  const open = SECTIONS.find((section) => section.id === id);
  return (
    <>
      <PageHeader title="Settings" />
      <div className="flex min-h-0 flex-1 max-md:flex-col">
        <nav
          aria-label="Settings"
          className="flex shrink-0 gap-0.5 overflow-x-auto p-2.5 max-md:border-b md:w-52 md:flex-col md:border-r"
        >
          {allowed.map((section) => (
            <Link
              key={section.id}
              to="/settings/$section"
              params={{ section: section.id }}
              className={clsx(TAB_CLASSES, "hover:bg-subtle")}
            >
              {section.label}
            </Link>
          ))}
        </nav>
        <div className="min-w-0 flex-1 overflow-y-auto">
          <div className="flex max-w-200 flex-col gap-10 px-4 py-7 md:px-10">
            {!open ? (
              <EmptyState icon={SearchX} title="There is no such page of settings" />
            ) : allowed.includes(open) ? (
              <open.component />
            ) : (
              <EmptyState icon={Lock} title={`Only an admin can open ${open.label}`}>
                Ask an admin of this workspace to make the change.
              </EmptyState>
            )}
          </div>
        </div>
      </div>
    </>
  );
}

interface SettingsSection {
  /** The last part of its address. */
  id: string;
  label: string;
  adminOnly?: boolean;
  component: ComponentType;
}

// biome-ignore format: one section a line
const SECTIONS: SettingsSection[] = [
  { id: "account", label: "Account", component: lazyRouteComponent(() => import("./account/account-settings.tsx"), "AccountSettings") },
  { id: "email", label: "Email", component: lazyRouteComponent(() => import("./email/email-settings.tsx"), "EmailSettings") },
  { id: "connects", label: "Connects", component: lazyRouteComponent(() => import("./connects/connect-settings.tsx"), "ConnectSettings") },
  { id: "tokens", label: "API tokens", component: lazyRouteComponent(() => import("./tokens/token-settings.tsx"), "TokenSettings") },
  { id: "members", label: "Members", component: lazyRouteComponent(() => import("./members/member-settings.tsx"), "MemberSettings") },
  { id: "groups", label: "Groups", component: lazyRouteComponent(() => import("./groups/group-settings.tsx"), "GroupSettings") },
  { id: "sign-in", label: "Single sign-on", adminOnly: true, component: lazyRouteComponent(() => import("./sign-in/sign-in-settings.tsx"), "SignInSettings") },
  { id: "models", label: "Models", adminOnly: true, component: lazyRouteComponent(() => import("./models/model-settings.tsx"), "ModelSettings") },
  { id: "skills", label: "Skills", component: lazyRouteComponent(() => import("./skills/skill-settings.tsx"), "SkillSettings") },
  { id: "variables", label: "Variables", component: lazyRouteComponent(() => import("./variables/variable-settings.tsx"), "VariableSettings") },
  { id: "budgets", label: "Budgets", adminOnly: true, component: lazyRouteComponent(() => import("./budgets/budget-settings.tsx"), "BudgetSettings") },
  { id: "history", label: "Run history", adminOnly: true, component: lazyRouteComponent(() => import("./retention/retention-settings.tsx"), "RetentionSettings") },
  { id: "audit", label: "Audit log", adminOnly: true, component: lazyRouteComponent(() => import("./audit/audit-settings.tsx"), "AuditSettings") },
  { id: "status", label: "Status", adminOnly: true, component: lazyRouteComponent(() => import("./status/status-settings.tsx"), "StatusSettings") },
  { id: "sandbox", label: "Sandbox", component: lazyRouteComponent(() => import("./sandbox/sandbox-settings.tsx"), "SandboxSettings") },
];
