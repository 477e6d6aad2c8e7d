import { acceptCompletion, autocompletion } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { Compartment, EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, placeholder as showPlaceholder, tooltips, type ViewUpdate } from "@codemirror/view";
import { clsx } from "clsx";
import { type ReactNode, useEffectEvent, useId, useLayoutEffect, useMemo, useRef, useState } from "react";
import { useLabelled } from "../../ui/labelled.tsx";
import { showText, typedIn } from "../draft/code-typing.ts";
import { useTypist } from "../draft/use-typing.ts";
import { CODE_THEME } from "./code-theme.ts";

export interface CodeBoxProps {
  value: string;
  onChange: (value: string) => void;
  /** Names it, where no `Labelled` does. */
  label?: string;
  placeholder?: string;
  className?: string;
}

const BASICS: Extension = [
  history(),
  autocompletion({ icons: false, interactionDelay: 0 }),
  keymap.of([{ key: "Tab", run: acceptCompletion }, ...defaultKeymap, ...historyKeymap]),
  tooltips({ position: "fixed" }),
  CODE_THEME,
];

/** CodeMirror, kept in step with a value that other editors and undo may also change. */
export function CodeBox({
  value,
  onChange,
  label,
  placeholder = "",
  className,
  language,
}: CodeBoxProps & { language: Extension }): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [compartment] = useState(() => new Compartment());
  const settings = useSettings(language, label, placeholder);
  const { typist, heard } = useTypist();
  const report = useEffectEvent((update: ViewUpdate) => {
    const typed = typedIn(update);
    if (typed) typist.type(typed, onChange);
  });
  const createState = useEffectEvent(() => {
    const listener = EditorView.updateListener.of((update) => report(update));
    return EditorState.create({ doc: value, extensions: [compartment.of(settings), BASICS, listener] });
  });

  useLayoutEffect(() => {
    const created = new EditorView({ state: createState(), parent: host.current ?? undefined });
    view.current = created;
    return () => created.destroy();
  }, []);

  useLayoutEffect(() => {
    if (view.current) showText(view.current, value, typist);
  }, [value, typist, heard]);

  useLayoutEffect(() => {
    view.current?.dispatch({ effects: compartment.reconfigure(settings) });
  }, [compartment, settings]);

  return <div ref={host} className={clsx("control flex px-0", className)} />;
}

function useSettings(language: Extension, label: string | undefined, placeholder: string): Extension {
  const id = useId();
  const { "aria-labelledby": labelledBy = "", "aria-describedby": describedBy } = useLabelled();
  return useMemo(
    () => [
      language,
      showPlaceholder(placeholder),
      EditorView.contentAttributes.of({
        "data-typing": id,
        tabindex: "0",
        ...(label ? { "aria-label": label } : { "aria-labelledby": labelledBy }),
        ...(describedBy && { "aria-describedby": describedBy }),
      }),
    ],
    [language, placeholder, id, label, labelledBy, describedBy],
  );
}
