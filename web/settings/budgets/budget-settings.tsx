import { type UseMutationResult, useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { Link } from "@tanstack/react-router";
import { clsx } from "clsx";
import { Pencil, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { toast } from "sonner";
import { type Inputs, type Outputs, useTRPC } from "../../api/trpc.ts";
import { useAllApps } from "../../api/use-all-apps.ts";
import { Badge } from "../../ui/badge.tsx";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { IconButton } from "../../ui/icon-button.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Loaded } from "../../ui/loading.tsx";
import { formatCost } from "../../ui/quantities.ts";
import { Section } from "../../ui/section.tsx";
import { Select, type SelectOption } from "../../ui/select.tsx";
import { DollarInput, NOT_DOLLARS, readDollars } from "../dollar-input.tsx";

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

interface ScopeSectionProps {
  scope: Scope;
  budgets: Budget[];
  /** The Apps or the people. */
  subjects: SelectOption<string>[];
}

function ScopeSection({ scope, budgets, subjects }: ScopeSectionProps): ReactNode {
  const [adding, setAdding] = useState(false);
  const set = useSetBudget();
  const unlimited = [{ value: "", label: scope.everyone }, ...subjects].filter(({ value }) =>
    budgets.every(({ subject_id }) => (subject_id ?? "") !== value),
  );

  function remove({ subject_id, limit_usd }: Budget): void {
    const key = { scope: scope.id, subject_id };
    const action = { label: "Undo", onClick: () => set.mutate({ ...key, limit_usd }) };
    set.mutate({ ...key, limit_usd: null }, { onSuccess: () => toast("Removed the budget.", { action }) });
  }

  return (
    <Section
      title={scope.title}
      description={scope.description}
      action={
        <Button icon={Plus} disabled={unlimited.length === 0} onClick={() => setAdding(true)}>
          Add budget
        </Button>
      }
    >
      <ul className="divide-y rounded-lg border">
        {budgets.length === 0 && <li className="flex h-11 items-center px-3.5 text-muted">No limit</li>}
        {budgets.map((budget) => (
          <BudgetRow key={budget.subject_id} scope={scope} budget={budget} onRemove={() => remove(budget)} />
        ))}
      </ul>
      {adding && <BudgetDialog scope={scope} subjects={unlimited} onClose={() => setAdding(false)} />}
    </Section>
  );
}

const FIRST_SPENDERS = 8;

interface BudgetRowProps {
  scope: Scope;
  budget: Budget;
  onRemove: () => void;
}

function BudgetRow({ scope, budget, onRemove }: BudgetRowProps): ReactNode {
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

interface BudgetDialogProps {
  scope: Scope;
  /** Absent when adding one. */
  saved?: Budget;
  /** Those that it may apply to. An empty value stands for all. */
  subjects: SelectOption<string>[];
  onClose: () => void;
}

function BudgetDialog({ scope, saved, subjects, onClose }: BudgetDialogProps): ReactNode {
  const [subject, setSubject] = useState(subjects[0]?.value);
  const [amount, setAmount] = useState(String(saved?.limit_usd ?? ""));
  const [tried, setTried] = useState(false);
  const set = useSetBudget();
  const limit_usd = readDollars(amount);

  function submit(): void {
    setTried(true);
    if (limit_usd !== undefined)
      set.mutate({ scope: scope.id, subject_id: subject || null, limit_usd }, { onSuccess: onClose });
  }

  return (
    <Dialog
      title={saved ? `Budget for ${saved.subject_name ?? scope.everyone.replace("Every", "every")}` : "Add a budget"}
      description={scope.description}
      onClose={onClose}
      onSubmit={submit}
      submit={{ label: "Save", busy: set.isPending }}
    >
      {!saved && (
        <Labelled label="Applies to" hint={subject === "" && "Each one separately, unless it has a budget of its own."}>
          <Select value={subject} options={subjects} onChange={setSubject} />
        </Labelled>
      )}
      <Labelled label="Limit" error={tried && limit_usd === undefined && NOT_DOLLARS}>
        <DollarInput value={amount} onChange={setAmount} />
      </Labelled>
    </Dialog>
  );
}

type Budget = Outputs["budgets"]["list"][number];

interface Scope {
  id: Budget["scope"];
  title: string;
  description: string;
  /** What a budget with no subject applies to. */
  everyone: string;
}

const SCOPES: Scope[] = [
  {
    id: "run",
    title: "For each run",
    description: "The most that one run may spend, with the runs that it starts.",
    everyone: "Every App",
  },
  {
    id: "app",
    title: "For an App, each month",
    description: "The most that all of an App's runs may spend in a calendar month (UTC).",
    everyone: "Every App",
  },
  {
    id: "person",
    title: "For a person, each month",
    description: "The most that all of a person's runs and chats may spend in a calendar month (UTC).",
    everyone: "Every person",
  },
];

function useSetBudget(): UseMutationResult<Budget[], unknown, Inputs["budgets"]["set"]> {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  return useMutation(
    trpc.budgets.set.mutationOptions({
      onSuccess: (budgets) => queryClient.setQueryData(trpc.budgets.list.queryKey(), budgets),
    }),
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
