import { Handle, Position } from "@xyflow/react";
import { clsx } from "clsx";
import { Pin } from "lucide-react";
import { memo, type ReactNode } from "react";
import { FormatTag, formatColor } from "../ui/badge.tsx";
import type { Row } from "./scene.ts";

interface PortRowProps {
  row: Row;
  side: "input" | "output";
  isConnectable: boolean;
  /** The card as a whole already says why not. */
  isQuiet: boolean;
}

export const PortRow = memo(function PortRow({ row, side, isConnectable, isQuiet }: PortRowProps): ReactNode {
  const { uid, id, format, unplugged, pinned, removed, verdict } = row;
  const isInput = side === "input";
  return (
    <div
      data-port={`${side} ${id}`}
      data-verdict={verdict?.kind}
      className={clsx("canvas-row", !isInput && "justify-end")}
    >
      {pinned && <Pin size={11} role="img" aria-label="Pinned" className="self-center text-accent" />}
      <span className={clsx("max-w-32 shrink-0 truncate", removed && "text-danger line-through")}>{id}</span>
      {format && <FormatTag format={format} />}
      <Handle
        id={uid}
        type={isInput ? "target" : "source"}
        position={isInput ? Position.Left : Position.Right}
        isConnectable={isConnectable}
        style={{ color: formatColor(format ?? "file") }}
        className={clsx("canvas-dot", unplugged && "hollow")}
      />
      {verdict && verdict.kind !== "fits" && !isQuiet && (
        <span className={clsx("canvas-reason", !isInput && "order-first")}>{verdict.reason}</span>
      )}
    </div>
  );
});
