import { useEffect } from "react";
import { toast } from "sonner";
import { stringifyJson } from "../../../shared/json.ts";
import { withModifier } from "../../ui/kbd.tsx";
import { keyScopeOf } from "../commands/keys.ts";
import type { Editor } from "../use-editor.ts";
import { loadGestures } from "./on-demand.ts";
import { deleteSelected, pasteClip, selectedClip } from "./selection-actions.ts";

/** Copy, cut and paste by the browser's own events, which need no permission and work without HTTPS. */
export function useClipboard(editor: Editor): void {
  useEffect(() => {
    const isForGraph = (): boolean => ["canvas", "page"].includes(keyScopeOf(document.activeElement));

    function onCopy(event: ClipboardEvent): void {
      const clip = isForGraph() && !getSelection()?.toString() ? selectedClip(editor) : undefined;
      if (!clip) return;
      event.preventDefault();
      event.clipboardData?.setData("text/plain", stringifyJson(clip));
      if (event.type === "cut") deleteSelected(editor);
    }

    function onPaste(event: ClipboardEvent): void {
      if (!isForGraph()) return;
      event.preventDefault();
      void pasteText(editor, event.clipboardData?.getData("text/plain") ?? "");
    }

    const listening = new AbortController();
    document.addEventListener("copy", onCopy, listening);
    document.addEventListener("cut", onCopy, listening);
    document.addEventListener("paste", onPaste, listening);
    // Fetched once work begins, so that pasting, fixes and tidying up go on if the connection drops.
    for (const type of ["pointerdown", "keydown"])
      document.addEventListener(type, () => void loadGestures(), { signal: listening.signal, once: true });
    return () => listening.abort();
  }, [editor]);
}

/** From a menu there is no clipboard event, so the browser is asked, and may say no. */
export async function copyFromMenu(editor: Editor, action: "copy" | "cut"): Promise<void> {
  try {
    await navigator.clipboard.writeText(stringifyJson(selectedClip(editor)));
    if (action === "cut") deleteSelected(editor);
  } catch {
    askForKeys(action === "cut" ? "X" : "C");
  }
}

export async function pasteFromMenu(editor: Editor): Promise<void> {
  try {
    await pasteText(editor, await navigator.clipboard.readText());
  } catch {
    askForKeys("V");
  }
}

function askForKeys(key: string): void {
  toast(`This browser keeps its clipboard from menus. Press ${withModifier(key)} instead.`);
}

async function pasteText(editor: Editor, text: string): Promise<void> {
  const clip = (await loadGestures()).readClip(text);
  if (clip) pasteClip(editor, clip);
  else toast("The clipboard holds no stages. Copy some from an App first.");
}
