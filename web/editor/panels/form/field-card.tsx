import { useSortable } from "@dnd-kit/sortable";
import { clsx } from "clsx";
import { Eye, GripVertical } from "lucide-react";
import { memo, type ReactNode } from "react";
import { useShallow } from "zustand/shallow";
import { type Field, fieldName } from "../../../../shared/app/field.ts";
import { isMarkedRequired } from "../../../../shared/fields/boolean.ts";
import { Badge, Chip } from "../../../ui/badge.tsx";
import { useDraft } from "../../draft/draft-context.ts";
import { Card } from "../layout/disclosure.tsx";
import { ProblemSign } from "../layout/problem-note.tsx";
import { SubjectContext } from "../subject.ts";
import { FIELD_LOOKS } from "./field-looks.ts";
import { FieldSettings } from "./field-settings.tsx";

const SPOTS = ["label", "id", "required", "options", "min", "default", "format", "columns", "schema", "show_if"];

export const FieldCard = memo(function FieldCard({ field }: { field: Field }): ReactNode {
  const { uid } = field;
  const problems = useDraft(useShallow((state) => state.problems.filter(({ place }) => place.field === uid)));
  const { attributes, listeners, setNodeRef, setActivatorNodeRef, transform, transition, isDragging } = useSortable({
    id: uid,
  });
  const { icon: Icon, label: typeName } = FIELD_LOOKS[field.type];
  const summary = (
    <span className="flex items-center gap-2">
      <Icon size={14} role="img" aria-label={typeName} className="text-muted" />
      <span className="truncate font-semibold">{fieldName(field)}</span>
      <Chip className="shrink-[4] truncate">{field.id}</Chip>
      <span className="ml-auto flex items-center gap-1.5">
        {field.show_if && <Eye size={13} role="img" aria-label="Shown only sometimes" className="text-muted" />}
        {isMarkedRequired(field) && <Badge>required</Badge>}
        <ProblemSign problems={problems} />
      </span>
    </span>
  );
  const handle = (
    <button
      ref={setActivatorNodeRef}
      type="button"
      aria-label={`Move ${fieldName(field)}`}
      {...attributes}
      {...listeners}
      className="flex size-6 touch-none items-center justify-center rounded-md text-muted hover:bg-fill cursor-grab!"
    >
      <GripVertical size={14} />
    </button>
  );
  return (
    <li
      ref={setNodeRef}
      style={{ transform: transform ? `translateY(${transform.y}px)` : undefined, transition }}
      className={clsx(isDragging && "z-10 rounded-md shadow-float")}
    >
      <SubjectContext value={{ uid, problems }}>
        <Card label={`Field ${field.id}`} spots={SPOTS} summary={summary} action={handle}>
          <FieldSettings field={field} />
        </Card>
      </SubjectContext>
    </li>
  );
});
