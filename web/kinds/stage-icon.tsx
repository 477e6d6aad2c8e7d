import { clsx } from "clsx";
import {
  ArrowDownUp,
  BetweenHorizontalEnd,
  Braces,
  Calculator,
  ChartColumn,
  CodeXml,
  Columns3,
  CopyMinus,
  Database,
  DatabaseZap,
  FileText,
  Flag,
  Funnel,
  Grid2x2,
  ListPlus,
  ListStart,
  type LucideIcon,
  Merge,
  Rss,
  ScanSearch,
  Sigma,
  Split,
  TableProperties,
  Trash2,
} from "lucide-react";
import type { ReactNode } from "react";
import type { PresetName } from "../../shared/kinds/tool/data-tools.ts";
import type { FEED_READ } from "../../shared/kinds/tool/feed-read.ts";
import { lookOf, type NodeKind } from "./registry.ts";

type ToolName = PresetName | typeof FEED_READ.name;

export const DATA_TOOL_ICONS: Record<ToolName, LucideIcon> = {
  table_filter: Funnel,
  table_dedupe: CopyMinus,
  table_keep_new: ListPlus,
  table_sort: ArrowDownUp,
  table_pick: Columns3,
  table_compute: Calculator,
  table_join: Merge,
  table_group: Sigma,
  table_flag: Flag,
  table_append: BetweenHorizontalEnd,
  table_first: ListStart,
  table_pivot: Grid2x2,
  table_split: Split,
  chart: ChartColumn,
  write_text: FileText,
  table_from_json: TableProperties,
  json_object: Braces,
  xml_to_json: CodeXml,
  table_from_page: ScanSearch,
  feed_read: Rss,
  store_find: Database,
  store_upsert: DatabaseZap,
  store_delete: Trash2,
};

interface StageIconProps {
  kind: NodeKind;
  /** Each of these takes the place of the kind's own icon. */
  tool?: ToolName;
  icon?: LucideIcon;
  size?: "sm" | "md";
}

export function StageIcon({ kind, tool, icon, size = "md" }: StageIconProps): ReactNode {
  const { icon: ofKind, color } = lookOf(kind);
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
