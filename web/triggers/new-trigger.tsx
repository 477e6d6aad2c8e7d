import { useMutation } from "@tanstack/react-query";
import { type FormEvent, type KeyboardEvent, type ReactNode, useState } from "react";
import { type TriggerKind, type TriggerSetup, triggerSetupSchema } from "../../shared/triggers/trigger.ts";
import { useApp } from "../api/app.ts";
import { refusalOf } from "../api/refusal.ts";
import { useTRPCClient } from "../api/trpc.ts";
import { Block, Hint } from "../editor/panels/layout/block.tsx";
import { BelongsToChoice, mayActForApp, useNewBelonging } from "../share/belonging.tsx";
import { Button } from "../ui/button.tsx";
import { ErrorNotice } from "../ui/error-notice.tsx";
import { Notice } from "../ui/notice.tsx";
import { readFromTab, writeToTab } from "../ui/tab-storage.ts";
import { subjectOf } from "./hand-over.tsx";
import { TriggerOwner, unplacedError } from "./settings/controls.tsx";
import { BLANK_SETUPS, gapIn, SourceSettings } from "./settings/source-settings.tsx";
import { useKeepSecret, withoutSecret } from "./use-trigger-edits.ts";
import { useRefreshTriggers } from "./use-triggers.ts";

interface NewTriggerProps {
  kind: TriggerKind;
  /** With its id, unless it was called off. */
  onDone: (id: string | undefined) => void;
}

/** It was chosen from a menu, which may be a whole canvas away. */
function focusFirstControl(form: HTMLElement | null): void {
  form?.querySelector<HTMLElement>("input, select")?.focus();
}

/** Among a tool's arguments, Enter adds a name or an item. */
function keepEnter(event: KeyboardEvent): void {
  if (event.key === "Enter" && event.target instanceof HTMLInputElement && event.target.form === event.currentTarget)
    event.preventDefault();
}

/** Asks only for what a trigger needs to exist. It is made paused, and the rest is set with a real event at hand. */
export function NewTrigger({ kind, onDone }: NewTriggerProps): ReactNode {
  const app = useApp();
  const key = `stagecraft.trigger.${app.id}.${kind}`;
  const { triggers } = useTRPCClient();
  const refresh = useRefreshTriggers();
  const keepSecret = useKeepSecret();
  const [setup, setSetup] = useState(() => readFromTab(key, triggerSetupSchema) ?? BLANK_SETUPS[kind]);
  const mayChoose = mayActForApp(app);
  const belonging = useNewBelonging(subjectOf(app.id, setup), mayChoose);
  const create = useMutation({
    meta: { inline: true },
    gcTime: 0,
    async mutationFn() {
      const gap = gapIn(setup);
      if (gap) throw new Error(gap);
      const belongs_to = await belonging.settle();
      const { id } = await triggers.create.mutate({ app_id: app.id, belongs_to, ...setup, enabled: false });
      keepSecret(id, setup);
      await refresh();
      finish(id);
    },
  });

  function finish(id: string | undefined): void {
    writeToTab(key, undefined);
    onDone(id);
  }

  function change(next: TriggerSetup): void {
    setSetup(next);
    writeToTab(key, withoutSecret(next));
    if (create.isError) create.reset();
  }

  function submit(event: FormEvent): void {
    // The form of a dialog that connects an account reaches this one through its portal.
    if (event.target !== event.currentTarget) return;
    event.preventDefault();
    create.mutate();
  }

  if (!app.can.run) {
    return (
      <Block>
        <Notice>{`Only ${app.run_role} may run this App. Ask ${app.owner.name} to change that.`}</Notice>
      </Block>
    );
  }
  return (
    <form ref={focusFirstControl} noValidate onSubmit={submit} onKeyDown={kind === "poll" ? keepEnter : undefined}>
      <Block>
        <TriggerOwner value={belonging.value ?? "me"}>
          <SourceSettings
            setup={setup}
            saved={undefined}
            issues={refusalOf(create.error)?.issues ?? []}
            onChange={change}
          />
        </TriggerOwner>
        {mayChoose && <BelongsToChoice {...belonging} />}
        <ErrorNotice error={unplacedError(create.error)} />
        <div className="flex gap-2">
          <Button type="submit" variant="primary" busy={create.isPending}>
            {kind === "webhook" ? "Create its address" : "Create trigger"}
          </Button>
          <Button onClick={() => finish(undefined)}>Cancel</Button>
        </div>
        <Hint>It starts paused.{!mayChoose && " Only you see it, and it runs the App as you."}</Hint>
      </Block>
    </form>
  );
}
