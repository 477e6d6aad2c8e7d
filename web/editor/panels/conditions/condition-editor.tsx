import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { z } from "zod";
import { Button } from "../../../ui/button.tsx";
import { LiveDateBox } from "../../../ui/date-box.tsx";
import { IconButton } from "../../../ui/icon-button.tsx";
import { Select } from "../../../ui/select.tsx";
import { ExpressionBox } from "../../code/expression-box.tsx";
import { NumberInput } from "../controls/number-input.tsx";
import { TextInput } from "../controls/text-input.tsx";
import { Hint } from "../layout/block.tsx";
import { orNothing } from "../use-edit.ts";
import { type Literal, type Rule, type Rules, readRules, type Step, writeRules } from "./rules.ts";
import { canShow, peersOf, type RuleSubject, ruleFor, subjectAt, testOf } from "./subjects.ts";

const JOIN_OPTIONS = [
  { value: "&&", label: "All of these hold" },
  { value: "||", label: "Any of these holds" },
] as const;

interface ConditionEditorProps {
  value: string | undefined;
  subjects: RuleSubject[];
  /** Shown in the empty box. With one, a condition can be typed even where there is nothing to pick from. */
  example?: string;
  onChange: (value: string | undefined) => void;
}

/** Rules to pick from lists. A condition that they cannot say is edited as text. */
export function ConditionEditor({ value = "", subjects, example, onChange }: ConditionEditorProps): ReactNode {
  const [prefersText, setPrefersText] = useState(false);
  const built = example && subjects.length === 0 ? undefined : rulesOver(value, subjects);
  // It stays text from then on, or the box would vanish under the keystroke that made it simple.
  if (!built && !prefersText) setPrefersText(true);
  if (!built || prefersText) {
    return (
      <>
        <ExpressionBox
          label="Condition"
          value={value}
          subjects={subjects}
          placeholder={example ?? 'score >= 7 && tone != "sales"'}
          onChange={(text) => onChange(orNothing(text))}
        />
        {built && (
          <Button variant="ghost" size="sm" className="self-end" onClick={() => setPrefersText(false)}>
            Edit as rules
          </Button>
        )}
      </>
    );
  }

  const { join, rules } = built;
  const [first] = subjects;
  const change = (changes: Partial<Rules>): void => onChange(orNothing(writeRules({ ...built, ...changes })));
  if (!first) return <Hint>There is nothing to test yet. Add a field to the form first.</Hint>;
  return (
    <>
      {rules.length > 1 && (
        <Select
          aria-label="How the rules combine"
          value={join}
          options={JOIN_OPTIONS}
          onChange={(next) => change({ join: next })}
        />
      )}
      {rules.map((rule, index) => (
        <RuleRow
          key={index}
          number={index + 1}
          rule={rule}
          subjects={subjects}
          onChange={(next) => change({ rules: rules.with(index, next) })}
          onRemove={() => change({ rules: rules.toSpliced(index, 1) })}
        />
      ))}
      <div className="flex justify-between">
        <Button size="sm" icon={Plus} onClick={() => change({ rules: [...rules, ruleFor(first)] })}>
          Add a rule
        </Button>
        <Button variant="ghost" size="sm" onClick={() => setPrefersText(true)}>
          Edit as text
        </Button>
      </div>
    </>
  );
}

function rulesOver(source: string, subjects: RuleSubject[]): Rules | undefined {
  const built = readRules(source);
  return built?.rules.every((rule) => canShow(rule, subjects)) ? built : undefined;
}

interface RuleRowProps {
  number: number;
  rule: Rule;
  subjects: RuleSubject[];
  onChange: (rule: Rule) => void;
  onRemove: () => void;
}

function RuleRow({ number, rule, subjects, onChange, onRemove }: RuleRowProps): ReactNode {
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
          options={subjects.map(({ label, words }) => ({ value: label, label: words }))}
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
              ...peers.map(({ label, words }) => ({ value: label, label: words })),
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

const SIGN_OPTIONS = [
  { value: "+", label: "plus" },
  { value: "-", label: "minus" },
  { value: "*", label: "times" },
  { value: "/", label: "divided by" },
] as const;

interface RuleStepsProps {
  rule: Rule;
  numbers: RuleSubject[];
  onChange: (rule: Rule) => void;
}

/** The numbers that a rule's own is added to, or multiplied by, before it is compared. */
function RuleSteps({ rule, numbers, onChange }: RuleStepsProps): ReactNode {
  const change = (steps: Step[]): void => onChange({ ...rule, steps });
  const used = [rule, ...rule.steps].map(({ path }) => subjectAt(path, numbers));
  const next = numbers.find((number) => !used.includes(number)) ?? rule;
  return (
    <>
      {rule.steps.map((step, index) => (
        <div key={index} className="flex items-center gap-1">
          <Select
            aria-label={`Sign ${index + 1}`}
            value={step.sign}
            options={SIGN_OPTIONS}
            onChange={(sign) => change(rule.steps.with(index, { ...step, sign }))}
          />
          <Select
            aria-label={`Number ${index + 1}`}
            value={numbers.findIndex((number) => number === used[index + 1])}
            options={numbers.map(({ words }, value) => ({ value, label: words }))}
            onChange={(at) => change(rule.steps.with(index, { ...step, path: numbers[at]?.path ?? step.path }))}
            className="flex-1 font-mono text-sm"
          />
          <IconButton
            icon={X}
            size="sm"
            label={`Remove number ${index + 1}`}
            onClick={() => change(rule.steps.toSpliced(index, 1))}
          />
        </div>
      ))}
      <Button
        variant="ghost"
        size="sm"
        icon={Plus}
        className="self-start"
        onClick={() => change([...rule.steps, { sign: "+", path: next.path }])}
      >
        Plus, minus, times…
      </Button>
    </>
  );
}
