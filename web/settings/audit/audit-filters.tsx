import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { AUDIT_AREAS, type AuditArea } from "../../../shared/team/audit.ts";
import { useTRPC } from "../../api/trpc.ts";
import { LiveDateBox } from "../../ui/date-box.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Select, type SelectOption } from "../../ui/select.tsx";

export interface AuditFilter {
  area?: AuditArea;
  person?: string;
  from?: string;
  to?: string;
}

const AREA_NAMES: Record<AuditArea, string> = {
  sign_in: "Signing in",
  team: "Members",
  token: "API tokens",
  app: "Apps",
  sharing: "Sharing",
  connect: "Connects",
  skill: "Skills",
  settings: "Settings",
};

const AREAS: SelectOption<AuditArea | "">[] = [
  { value: "", label: "Everything" },
  ...AUDIT_AREAS.map((value) => ({ value, label: AREA_NAMES[value] })),
];

interface AuditFiltersProps {
  filter: AuditFilter;
  onChange: (filter: AuditFilter) => void;
}

export function AuditFilters({ filter, onChange }: AuditFiltersProps): ReactNode {
  const { data: people = [] } = useQuery(useTRPC().team.auditedPeople.queryOptions());
  const persons = [
    { value: "", label: "Everyone" },
    ...people.map(({ id, name, removed_at }) => ({ value: id, label: removed_at ? `${name} (removed)` : name })),
  ];
  const set = (key: keyof AuditFilter) => (value: string) => onChange({ ...filter, [key]: value || undefined });
  return (
    <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
      <Labelled label="About">
        <Select value={filter.area ?? ""} options={AREAS} onChange={set("area")} />
      </Labelled>
      <Labelled label="Person">
        <Select value={filter.person ?? ""} options={persons} onChange={set("person")} />
      </Labelled>
      <Labelled label="From">
        <LiveDateBox value={filter.from ?? ""} onChange={set("from")} />
      </Labelled>
      <Labelled label="To">
        <LiveDateBox value={filter.to ?? ""} onChange={set("to")} />
      </Labelled>
    </div>
  );
}
