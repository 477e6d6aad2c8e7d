import type { ReactNode } from "react";
import { fieldError } from "../../accounts/field-errors.ts";
import { Labelled } from "../../ui/labelled.tsx";
import { DollarInput, readDollars } from "../dollar-input.tsx";

interface FeeFieldProps {
  label: string;
  hint: string;
  text: string;
  onChange: (text: string) => void;
  error: unknown;
}

export function FeeField({ label, hint, text, onChange, error }: FeeFieldProps): ReactNode {
  return (
    <Labelled label={label} hint={hint} error={fieldError(error, "setting.fee_usd")}>
      <DollarInput value={text} onChange={onChange} />
    </Labelled>
  );
}

/** What is no amount goes as one that the server refuses, with the reason. */
export function readFee(text: string): number | undefined {
  return text.trim() === "" ? undefined : (readDollars(text) ?? -1);
}
