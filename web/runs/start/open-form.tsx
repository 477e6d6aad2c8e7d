import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import type { FormInput } from "../../../shared/app/field.ts";
import { carryAnswers, defaultInput } from "../../../shared/app/form-input.ts";
import { localToday } from "../../../shared/fields/date.ts";
import { sameJson } from "../../../shared/json.ts";
import { refusalOf } from "../../api/refusal.ts";
import { ErrorNotice } from "../../ui/error-notice.tsx";
import { Notice } from "../../ui/notice.tsx";
import { type RememberedForm, rememberedInput, rememberInput } from "./remembered-input.ts";

/** How often an open form looks for a newer version. A run that starts in between is refused by the server. */
export const LOOK_FOR_VERSION_MS = 15_000;

/** What became of the answers when the form moved to a newer version. */
interface Update {
  lost: string[];
}

interface OpenForm {
  input: FormInput;
  change(input: FormInput): void;
  update: Update | undefined;
  /** A run has started, so its form is no longer news. */
  settle(): void;
}

/** The answers of a form that may stay open through a reload, and through a save of its App. */
export function useOpenForm(form: RememberedForm & { version: number }, earlier: FormInput = {}): OpenForm {
  const { version, input_schema: fields } = form;
  const [held, hold] = useState(() => ({ version, fields, input: rememberedInput(form, localToday(), earlier) }));
  const [update, setUpdate] = useState<Update>();

  if (held.version !== version) {
    // A default that was left alone is not an answer: the new version's takes its place.
    const defaults = new Map(Object.entries(defaultInput(held.fields, localToday())));
    const given = Object.entries(held.input).filter(([id, answer]) => !sameJson(answer, defaults.get(id)));
    const { input, lost } = carryAnswers(held.fields, fields, Object.fromEntries(given));
    hold({ version, fields, input: { ...defaultInput(fields, localToday()), ...input } });
    setUpdate({ lost: [...new Set([...(update?.lost ?? []), ...lost])] });
  }

  const rememberCarried = useEffectEvent(() => rememberInput(form, held.input, earlier));
  useEffect(() => {
    if (update) rememberCarried();
  }, [update]);

  return {
    input: held.input,
    change(input): void {
      hold((old) => ({ ...old, input }));
      rememberInput(form, input, earlier);
    },
    update,
    settle: () => setUpdate(undefined),
  };
}

export function isOvertaken(error: unknown): boolean {
  return refusalOf(error)?.issues.some(({ path }) => path === "expected_version") ?? false;
}

export function describeLost(lost: string[]): string {
  return `Left out, since the form no longer takes what was given: ${lost.join(", ")}.`;
}

/** Above the button: that the App has changed, and why the last press started nothing. */
export function StartNotices({ update, error }: { update: Update | undefined; error: unknown }): ReactNode {
  const wasStopped = isOvertaken(error);
  return (
    <>
      {update && (
        <Notice tone={wasStopped || update.lost.length > 0 ? "warning" : "info"} title="This App has just been updated">
          {wasStopped && "Nothing was started. "}
          This is its new form, with your answers. Check it before you run it.
          {update.lost.length > 0 && <p className="mt-1">{describeLost(update.lost)}</p>}
        </Notice>
      )}
      <ErrorNotice error={update && wasStopped ? null : error} />
    </>
  );
}
