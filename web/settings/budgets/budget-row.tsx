import { clsx } from "clsx";
import { Pencil, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { formatCost } from "../../ui/quantities.ts";
import { BudgetDialog } from "./budget-dialog.tsx";
import type { Budget, Scope } from "./scopes.ts";

const FIRST_SPENDERS = 8;

interface BudgetRowProps {
  scope: Scope;
  budget: Budget;
  onRemove: () => void;
}

export function BudgetRow({ scope, budget, onRemove }: BudgetRowProps): ReactNode {
  const [editing, setEditing] = useState(false);
  const { subject_id, subject_name, limit_usd, spent_usd } = budget;
  const name = subject_name ?? scope.everyone;
  const isForEach = subject_id === null && scope.id !== "run";
  const subjects = [{ value: subject_id ?? "", label: name }];
  return (
    <li className="flex min-h-11 flex-wrap items-center gap-x-3 px-3.5 py-1.5">
      <span className="wrap-anywhere min-w-32 flex-1 font-medium">{name}</span>
      {spent_usd !== null && spent_usd >= limit_usd && <Badge tone="danger">Used up</Badge>}
      <span className="tabular-nums">
        {spent_usd !== null && <span className="text-muted">{formatCost(spent_usd)} spent of </span>}
        {formatCost(limit_usd)}
        {isForEach && <span className="text-muted"> each</span>}
      </span>
      <span className="flex gap-1.5">
        <IconButton size="sm" icon={Pencil} label={`Edit the budget for ${name}`} onClick={() => setEditing(true)} />
        <IconButton size="sm" icon={Trash2} label={`Remove the budget for ${name}`} onClick={onRemove} />
      </span>
      {isForEach && <Spenders name={name} budget={budget} />}
      {editing && <BudgetDialog scope={scope} saved={budget} subjects={subjects} onClose={() => setEditing(false)} />}
    </li>
  );
}

/** Each person or App has the whole of a budget for every one, so each is shown against it. */
function Spenders({ name, budget: { spenders, limit_usd } }: { name: string; budget: Budget }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  if (spenders.length === 0) return <p className="w-full pb-1 text-muted text-sm">Nothing spent this month.</p>;
  return (
    <div className="w-full pb-1">
      <ul aria-label={`Spending under the budget for ${name}`}>
        {spenders.slice(0, showsAll ? undefined : FIRST_SPENDERS).map(({ id, name: spender, spent_usd }) => {
          const isUsedUp = spent_usd >= limit_usd;
          return (
            <li key={id} className="flex min-h-7 flex-wrap items-center gap-x-3">
              <span className="wrap-anywhere min-w-24 flex-1">{spender}</span>
              {isUsedUp && <Badge tone="danger">Used up</Badge>}
              <span className="text-muted tabular-nums">
                {formatCost(spent_usd)} spent of {formatCost(limit_usd)}
              </span>
              <span aria-hidden className="h-1 w-13.5 rounded-full bg-line max-sm:hidden">
                <span
                  style={{ width: `${isUsedUp ? 100 : (100 * spent_usd) / limit_usd}%` }}
                  className={clsx("block h-full rounded-full", isUsedUp ? "bg-danger" : "bg-ink")}
                />
              </span>
            </li>
          );
        })}
      </ul>
      {!showsAll && spenders.length > FIRST_SPENDERS && (
        <Button size="sm" variant="ghost" className="-ml-2" onClick={() => setShowsAll(true)}>
          Show all {spenders.length}
        </Button>
      )}
    </div>
  );
}
