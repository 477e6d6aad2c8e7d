import { ChevronDown, ChevronRight } from "lucide-react";
import { createContext, type ReactNode } from "react";
import type { Issue } from "../../../shared/result.ts";
import type { BelongsTo } from "../../../shared/team/automation.ts";
import { refusalOf } from "../../api/refusal.ts";
import { Button } from "../../ui/button.tsx";
import { Menu, type MenuItem } from "../../ui/menu.tsx";

export interface SettingsProps<Config> {
  config: Config;
  /** With the keys to change. One that is `undefined` is removed. */
  onChange: (changes: Partial<Config>) => void;
  /** Of the last try at saving. */
  issues: readonly Issue[];
}

export function errorAt(issues: readonly Issue[], key: string): string | undefined {
  return issues.find(({ path }) => path === `config.${key}` || path.startsWith(`config.${key}.`))?.message;
}

/** The settings that most triggers leave alone. */
export function More({ isNeeded, children }: { isNeeded: boolean; children: ReactNode }): ReactNode {
  return (
    <details open={isNeeded || undefined} className="group/more">
      <summary className="flex w-fit list-none items-center gap-1 rounded-sm font-medium text-muted text-sm hover:text-ink">
        <ChevronRight size={13} className="group-open/more:rotate-90" />
        More settings
      </summary>
      <div className="mt-3.5 flex flex-col gap-3.5">{children}</div>
    </details>
  );
}

/** Beside a label: what its box could hold. */
export function Choose({ name, choices }: { name: string; choices: MenuItem[] }): ReactNode {
  if (choices.length === 0) return null;
  const trigger = (
    <Button variant="ghost" size="sm" aria-label={`Choose ${name}`} className="-my-1 -mr-1.5">
      Choose
      <ChevronDown size={12} />
    </Button>
  );
  return <Menu trigger={trigger} items={choices} />;
}

/** The settings whose faults show beside them. */
const PLACED = /^config\.(plain|reply|key|url|every_minutes|connect|folder|tool|arguments|items|next|page_argument)\b/;

/** The error, unless all that it says shows beside a setting. */
export function unplacedError(error: unknown): unknown {
  const issues = refusalOf(error)?.issues ?? [];
  return issues.length > 0 && issues.every(({ path }) => PLACED.test(path)) ? null : error;
}

/** Whose the trigger is, or would be. That decides whose accounts it reads. */
export const TriggerOwner = createContext<BelongsTo>("me");
