import { ChevronDown } from "lucide-react";
import type { ReactNode } from "react";
import { writeConditionPath } from "../../../../shared/language/condition.ts";
import { compute, decimalsSchema } from "../../../../shared/table/operations/compute.ts";
import { TemplateBox } from "../../../editor/code/template-box.tsx";
import { NameInput } from "../../../editor/panels/controls/name-input.tsx";
import { NumberInput } from "../../../editor/panels/controls/number-input.tsx";
import { TextInput } from "../../../editor/panels/controls/text-input.tsx";
import { Button } from "../../../ui/button.tsx";
import { Labelled } from "../../../ui/labelled.tsx";
import { Menu } from "../../../ui/menu.tsx";
import { Select } from "../../../ui/select.tsx";
import { type EditorProps, useArguments } from "./editor-props.ts";

const WAYS = [
  { value: "formula", label: "A formula" },
  { value: "text", label: "A text" },
] as const;

const SIGNS = { "+": "Plus", "-": "Minus", "*": "Times", "/": "Divided by" };

export function ComputeEditor({ stage, columns }: EditorProps): ReactNode {
  const [{ name, formula = "", text, decimals }, change, rename] = useArguments(stage, compute);
  const append = (word: string): void => change({ formula: `${formula.trimEnd()} ${word}`.trimStart() });
  return (
    <>
      <div className="grid grid-cols-2 gap-2">
        <Labelled label="Column name">
          <NameInput value={name} taken={[]} placeholder="total" onChange={(next) => rename({ name: next })} />
        </Labelled>
        <Labelled label="Made from">
          <Select
            value={text === undefined ? "formula" : "text"}
            options={WAYS}
            onChange={(way) => change({ formula: undefined, text: undefined, decimals: undefined, [way]: "" })}
          />
        </Labelled>
      </div>
      {text === undefined ? (
        <>
          <Labelled label="Formula">
            <TextInput
              rows={2}
              value={formula}
              placeholder="item.price * item.quantity"
              onChange={(next) => change({ formula: next })}
              className="font-mono text-sm [font-variant-ligatures:none]"
            />
            <div className="flex gap-1">
              <Menu
                align="start"
                items={columns.map(({ name }) => ({
                  label: name,
                  onSelect: () => append(writeConditionPath(["item", name])),
                }))}
                trigger={
                  <Button size="sm" disabled={columns.length === 0}>
                    Column <ChevronDown size={12} />
                  </Button>
                }
              />
              {Object.entries(SIGNS).map(([sign, label]) => (
                <Button key={sign} size="sm" aria-label={label} className="font-mono" onClick={() => append(sign)}>
                  {sign}
                </Button>
              ))}
            </div>
          </Labelled>
          <Labelled label="Decimal places">
            <NumberInput
              value={decimals}
              schema={decimalsSchema}
              placeholder="As many as it has"
              onChange={(next) => change({ decimals: next })}
            />
          </Labelled>
        </>
      ) : (
        <Labelled label="Text">
          <TemplateBox
            stage={stage}
            value={text}
            placeholder="Type {{ to use a cell."
            onChange={(next) => change({ text: next })}
          />
        </Labelled>
      )}
    </>
  );
}
