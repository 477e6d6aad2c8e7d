import { ArrowUp, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../../../ui/button.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";

interface LineListProps<Line> {
  title: string;
  /** What one line is called, in lower case. */
  noun: string;
  lines: Line[];
  blank: Line;
  isOrdered?: boolean;
  /** Beside the button that adds a line. */
  action?: ReactNode;
  onChange: (lines: Line[]) => void;
  children: (line: Line, change: (changes: Partial<Line>) => void, index: number) => ReactNode;
}

export function LineList<Line>(props: LineListProps<Line>): ReactNode {
  const { title, noun, lines, blank, isOrdered, action, onChange, children } = props;
  return (
    <fieldset className="flex min-w-0 flex-col gap-1.5">
      <legend className="mb-1.5 font-semibold text-sm">{title}</legend>
      {lines.map((line, index) => (
        <fieldset
          key={index}
          aria-label={`${noun} ${index + 1}`}
          className="flex min-w-0 items-start gap-1 rounded-md border bg-subtle p-1.5"
        >
          <div className="grid min-w-0 flex-1 grid-cols-2 gap-1.5">
            {children(line, (changes) => onChange(lines.with(index, { ...line, ...changes })), index)}
          </div>
          <div className="mt-0.75 flex">
            {isOrdered && lines.length > 1 && (
              <IconButton
                icon={ArrowUp}
                size="sm"
                label={`Move ${noun} ${index + 1} up`}
                disabled={index === 0}
                onClick={() => onChange(lines.toSpliced(index, 1).toSpliced(index - 1, 0, line))}
              />
            )}
            <IconButton
              icon={X}
              size="sm"
              label={`Remove ${noun} ${index + 1}`}
              onClick={() => onChange(lines.toSpliced(index, 1))}
            />
          </div>
        </fieldset>
      ))}
      <div className="flex justify-between">
        <Button size="sm" icon={Plus} onClick={() => onChange([...lines, blank])}>
          Add a {noun}
        </Button>
        {action}
      </div>
    </fieldset>
  );
}
