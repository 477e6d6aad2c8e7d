import { type KeyboardEvent, type ReactNode, useEffect, useRef } from "react";
import { writeNote } from "../../shared/change/gestures/nodes.ts";
import { useDraft, useSetPresence } from "./draft/draft-context.ts";
import { useTextBox } from "./draft/use-typing.ts";
import { useEditorState } from "./editor-store.ts";
import { useEditor } from "./use-editor.ts";

export function NoteText({ uid, children }: { uid: string; children: string }): ReactNode {
  const isWritten = useEditorState(({ selected, focus }) => selected.has(uid) && focus.key === "text");
  if (isWritten) return <NoteBox uid={uid} />;
  return children || <span className="text-warning">Double-click to write a note.</span>;
}

function NoteBox({ uid }: { uid: string }): ReactNode {
  const { draft, select } = useEditor();
  const setPresence = useSetPresence();
  // Straight from the draft: the node's own record arrives a moment later, which would move the caret.
  const text = useDraft(({ definition }) => definition.notes.find((note) => note.uid === uid)?.text ?? "");
  const box = useRef<HTMLTextAreaElement>(null);
  const typing = useTextBox(box, text, (next) => draft.edit(writeNote(uid, next), { coalesce: `note ${uid}` }));

  useEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
    setPresence({ typing: { uid, key: "text" } });
    return () => setPresence({ typing: null });
  }, [uid, setPresence]);

  function finishOnEscape({ key, nativeEvent, currentTarget }: KeyboardEvent): void {
    if (key !== "Escape" || nativeEvent.isComposing) return;
    currentTarget.closest<HTMLElement>(".react-flow__node")?.focus();
    select([uid]);
  }

  // The hidden copy of the text gives the box its height.
  return (
    <div className="relative min-h-10">
      <p className="invisible">{text} </p>
      <textarea
        ref={box}
        aria-label="Note"
        placeholder="Write a note"
        {...typing}
        onKeyDown={finishOnEscape}
        className="nodrag absolute inset-0 size-full resize-none overflow-hidden outline-none placeholder:text-warning"
      />
    </div>
  );
}
