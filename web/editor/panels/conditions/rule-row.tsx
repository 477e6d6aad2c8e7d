import { X } from "lucide-react";
import type { ReactNode } from "react";
import { z } from "zod";
import { LiveDateBox } from "../../../ui/date-box.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Select } from "../../../ui/select.tsx";
import { NumberInput } from "../controls/number-input.tsx";
import { TextInput } from "../controls/text-input.tsx";
import { RuleSteps } from "./rule-steps.tsx";
import type { Literal, Rule } from "./rules.ts";
import { peersOf, type RuleSubject, ruleFor, subjectAt, testOf } from "./subjects.ts";

interface RuleRowProps {
  number: number;
  rule: Rule;
  subjects: RuleSubject[];
  onChange: (rule: Rule) => void;
  onRemove: () => void;
}

export function RuleRow({ number, rule, subjects, onChange, onRemove }: RuleRowProps): ReactNode {
  const subject = subjectAt(rule.path, subjects);
  const test = subject && testOf(rule, subject);
  if (!subject || !test) return null;
  const typed = test.value === undefined ? rule.value : undefined;
  const peers = peersOf(subject, subjects);

  function chooseSubject(label: string): void {
    const chosen = subjects.find((candidate) => candidate.label === label);
    if (!chosen) return;
    const isAlike = peers.includes(chosen) && chosen.options.length === 0;
    onChange(isAlike ? { ...rule, path: chosen.path } : ruleFor(chosen));
  }

  return (
    <fieldset aria-label={`Rule ${number}`} className="flex min-w-0 flex-col gap-1.5 rounded-md border bg-subtle p-1.5">
      <div className="flex items-center gap-1">
        <Select
          aria-label="Name"
          value={subject.label}
          options={subjects.map(({ label }) => ({ value: label, label }))}
          onChange={chooseSubject}
          className="flex-1 font-mono text-sm"
        />
        <IconButton icon={X} size="sm" label={`Remove rule ${number}`} onClick={onRemove} />
      </div>
      {subject.kind === "number" && (peers.length > 1 || rule.steps.length > 0) && (
        <RuleSteps rule={rule} numbers={peers} onChange={onChange} />
      )}
      <div className="mr-7 flex flex-wrap items-start gap-1.5 *:flex-1 *:basis-2/5">
        <Select
          aria-label="Test"
          value={subject.tests.indexOf(test)}
          options={subject.tests.map(({ label }, value) => ({ value, label }))}
          onChange={(index) => onChange({ ...ruleFor(subject, subject.tests[index], typed), steps: rule.steps })}
        />
        {typed !== undefined && peers.length > 1 && (
          <Select
            aria-label="Compared with"
            value={Array.isArray(typed) ? subjectAt(typed, peers)?.label : ""}
            options={[
              { value: "", label: `a ${subject.kind}` },
              ...peers.map(({ label }) => ({ value: label, label })),
            ]}
            onChange={(label) =>
              onChange({
                ...rule,
                value: peers.find((peer) => peer.label === label)?.path ?? ruleFor(subject, test).value,
              })
            }
          />
        )}
        {typed !== undefined && !Array.isArray(typed) && (
          <ValueBox subject={subject} value={typed} onChange={(value) => onChange({ ...rule, value })} />
        )}
      </div>
    </fieldset>
  );
}

interface ValueBoxProps {
  subject: RuleSubject;
  value: Literal;
  onChange: (value: Literal) => void;
}

function ValueBox({ subject: { kind, options }, value, onChange }: ValueBoxProps): ReactNode {
  if (typeof value === "number") {
    return (
      <NumberInput aria-label="Value" value={value} schema={z.number()} onChange={(next) => onChange(next ?? 0)} />
    );
  }
  const text = String(value);
  if (options.length > 0) {
    return <Select aria-label="Value" value={text} placeholder={text} options={options} onChange={onChange} />;
  }
  if (kind !== "date") return <TextInput aria-label="Value" value={text} onChange={onChange} />;
  return <LiveDateBox aria-label="Value" value={text} onChange={onChange} />;
}
