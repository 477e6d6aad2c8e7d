import { clsx } from "clsx";
import {
  ArrowDownUp,
  Boxes,
  Calculator,
  ChartColumn,
  Columns3,
  CopyMinus,
  FileText,
  Flag,
  Funnel,
  type LucideIcon,
  Merge,
  Plug,
  Sigma,
  Sparkles,
  SquareCode,
  TextCursorInput,
  UserCheck,
} from "lucide-react";
import type { ReactNode } from "react";
import type { StageType } from "../../shared/app/stage.ts";
import type { DataTool } from "../../shared/kinds/tool/data-tools.ts";

type NodeKind = StageType | "form";

/** How each kind of stage, and the form, is named and drawn. `color` is a CSS value. */
export const STAGE_LOOKS: Record<NodeKind, { label: string; icon: LucideIcon; color: string }> = {
  agent: { label: "Agent", icon: Sparkles, color: "var(--color-agent)" },
  script: { label: "Script", icon: SquareCode, color: "var(--color-script)" },
  human: { label: "Review", icon: UserCheck, color: "var(--color-human)" },
  tool: { label: "Tool", icon: Plug, color: "var(--color-tool)" },
  app: { label: "App", icon: Boxes, color: "var(--color-app)" },
  form: { label: "Form", icon: TextCursorInput, color: "var(--color-muted)" },
};

export const DATA_TOOL_ICONS: Record<DataTool["name"], LucideIcon> = {
  table_filter: Funnel,
  table_dedupe: CopyMinus,
  table_sort: ArrowDownUp,
  table_pick: Columns3,
  table_compute: Calculator,
  table_join: Merge,
  table_group: Sigma,
  table_flag: Flag,
  chart: ChartColumn,
  write_text: FileText,
};

interface StageIconProps {
  kind: NodeKind;
  /** Each of these takes the place of the kind's own icon. */
  tool?: DataTool["name"];
  icon?: LucideIcon;
  size?: "sm" | "md";
}

export function StageIcon({ kind, tool, icon, size = "md" }: StageIconProps): ReactNode {
  const { icon: ofKind, color } = STAGE_LOOKS[kind];
  const Icon = icon ?? (tool ? DATA_TOOL_ICONS[tool] : ofKind);
  return (
    <span
      style={{ color }}
      className={clsx(
        "inline-flex shrink-0 items-center justify-center rounded-md bg-current/11",
        size === "sm" ? "size-5" : "size-6.5",
      )}
    >
      <Icon size={size === "sm" ? 12 : 15} />
    </span>
  );
}
