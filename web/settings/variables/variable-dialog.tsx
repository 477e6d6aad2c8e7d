import { useMutation, useQuery, useQueryClient } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { isJsonNumber, jsonIn } from "../../../shared/json.ts";
import { type VariableValue, variableNameSchema } from "../../../shared/variables.ts";
import { useActor } from "../../api/session.ts";
import { useTRPC } from "../../api/trpc.ts";
import { Button } from "../../ui/button.tsx";
import { Dialog } from "../../ui/dialog.tsx";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Input, Textarea } from "../../ui/input.tsx";
import { Labelled } from "../../ui/labelled.tsx";
import { Select } from "../../ui/select.tsx";

interface VariableDialogProps {
  /** Absent where it is still to be chosen. */
  name?: string;
  /** Absent when adding one. */
  saved?: VariableValue;
  /** What a change will bear on. */
  children?: ReactNode;
  onClose: () => void;
}

/** Adds or changes a variable. Anyone but an admin is told whom to ask. */
export function VariableDialog(props: VariableDialogProps): ReactNode {
  if (useActor().role === "admin") return <VariableForm {...props} />;
  return (
    <Dialog
      title={`Ask an admin to add ${props.name}`}
      onClose={props.onClose}
      actions={<Button onClick={props.onClose}>Got it</Button>}
    >
      <p>
        Only admins change variables, since every App shares them. <WhomToAsk /> The problem goes away by itself once it
        is there.
      </p>
    </Dialog>
  );
}

const MOST_ADMINS_NAMED = 5;

export function WhomToAsk(): ReactNode {
  const members = useQuery(useTRPC().accounts.members.queryOptions()).data ?? [];
  const admins = members.filter(({ role }) => role === "admin").slice(0, MOST_ADMINS_NAMED);
  const names = admins.map(({ name, email }) => `${name} (${email})`);
  return `Ask ${new Intl.ListFormat("en", { type: "disjunction" }).format(names) || "an admin"}.`;
}

const TYPES = [
  { value: "text", label: "Text" },
  { value: "number", label: "Number" },
  { value: "boolean", label: "Yes or no" },
] as const;
type ValueType = (typeof TYPES)[number]["value"];

const YES_OR_NO = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

function typeOf(value: VariableValue): ValueType {
  if (typeof value === "string") return "text";
  return typeof value === "boolean" ? "boolean" : "number";
}

function readValue(type: ValueType, text: string): VariableValue | undefined {
  if (type !== "number") return type === "text" ? text : text === "true";
  const number = jsonIn(text);
  return isJsonNumber(number) ? number : undefined;
}

function VariableForm({ name: given, saved, children, onClose }: VariableDialogProps): ReactNode {
  const trpc = useTRPC();
  const queryClient = useQueryClient();
  const [name, setName] = useState(given ?? "");
  const [type, setType] = useState(typeOf(saved ?? ""));
  const [text, setText] = useState(String(saved ?? ""));
  // The list behind may be read again, which must not make someone else's change pass for one that was seen.
  const [previous, setPrevious] = useState(saved ?? null);
  const [tried, setTried] = useState(false);
  const set = useMutation(
    trpc.variables.set.mutationOptions({
      meta: { inline: true },
      onSuccess(variables) {
        onClose();
        queryClient.setQueryData(trpc.variables.list.queryKey(), variables);
      },
      async onError() {
        const now = await queryClient.fetchQuery(trpc.variables.list.queryOptions(undefined, { staleTime: 0 }));
        if (saved !== undefined) setPrevious(now[name] ?? null);
      },
    }),
  );
  const nameFault = variableNameSchema.safeParse(name).error?.issues[0]?.message;
  const value = readValue(type, text);

  function submit(): void {
    setTried(true);
    if (!nameFault && value !== undefined) set.mutate({ name, value, previous });
  }

  // A box of one line would drop the breaks of a value that came over REST.
  const Box = String(saved).includes("\n") ? Textarea : Input;
  return (
    <Dialog
      title={given ? `${saved === undefined ? "Add" : "Change"} the variable ${given}` : "Add a variable"}
      description="Every member can read it, so keep passwords and keys out of it."
      onClose={onClose}
      onSubmit={submit}
      submit={{ label: "Save", busy: set.isPending }}
    >
      {!given && (
        <Labelled label="Name" error={tried && nameFault} hint={`Apps read it as {{vars.${name || "name"}}}.`}>
          <Input
            value={name}
            spellCheck={false}
            className="font-mono text-sm"
            onChange={({ target }) => setName(target.value.replaceAll(" ", "_"))}
          />
        </Labelled>
      )}
      <div className="flex items-start gap-3">
        <Labelled
          label="Value"
          className="flex-1"
          error={tried && value === undefined && "Enter a number, such as 12.5."}
        >
          {type === "boolean" ? (
            <Select value={String(value)} options={YES_OR_NO} onChange={setText} />
          ) : (
            <Box value={text} spellCheck={false} onChange={({ target }) => setText(target.value)} />
          )}
        </Labelled>
        <Labelled label="Type" className="w-28">
          <Select value={type} options={TYPES} onChange={setType} />
        </Labelled>
      </div>
      {children}
      <ErrorNotice error={set.error} />
    </Dialog>
  );
}
