import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { Annotation, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, WidgetType } from "@codemirror/view";
import { type ReactNode, useEffect, useEffectEvent, useRef } from "react";
import { type Picture, picturesIn } from "../../../shared/embedded-image.ts";
import { PICTURE_CLASSES } from "../../ui/with-pictures.tsx";

class PictureWidget extends WidgetType {
  readonly picture: Picture;

  constructor(picture: Picture) {
    super();
    this.picture = picture;
  }

  override eq({ picture }: PictureWidget): boolean {
    return picture.src === this.picture.src && picture.alt === this.picture.alt;
  }

  override toDOM(view: EditorView): HTMLElement {
    const { src, alt } = this.picture;
    const image = Object.assign(new Image(), { src, alt: alt || "Picture", className: PICTURE_CLASSES });
    image.draggable = false;
    image.onload = () => view.requestMeasure();
    return image;
  }

  override ignoreEvent(): boolean {
    return false;
  }
}

function drawPictures(doc: Text): DecorationSet {
  return Decoration.set(
    picturesIn(doc.toString()).map((picture) =>
      Decoration.replace({ widget: new PictureWidget(picture) }).range(picture.start, picture.end),
    ),
  );
}

/** The document keeps each picture's bytes, so cutting, pasting and undoing do too. The caret steps over one whole. */
const pictures = StateField.define<DecorationSet>({
  create: ({ doc }) => drawPictures(doc),
  update: (drawn, { docChanged, newDoc }) => (docChanged ? drawPictures(newDoc) : drawn),
  provide: (field) => [
    EditorView.decorations.from(field),
    EditorView.atomicRanges.of(({ state }) => state.field(field)),
  ],
});

const THEME = EditorView.theme({
  "&": { flex: "1", minWidth: "0" },
  "&.cm-focused, .cm-content:focus-visible": { outline: "none" },
  ".cm-scroller": { fontFamily: "inherit", lineHeight: "inherit" },
  ".cm-content": { padding: "12px 0", caretColor: "var(--color-ink)" },
  ".cm-line": { padding: "0 16px" },
});

/** Marks a change that came in through the props, and need not be reported back. */
const given = Annotation.define<true>();

interface PictureEditorProps {
  label: string;
  text: string;
  spellCheck: boolean;
  onChange: (text: string) => void;
}

/** A text box in which the pictures of the text show as pictures. */
export default function PictureEditor({ label, text, spellCheck, onChange }: PictureEditorProps): ReactNode {
  const host = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  const report = useEffectEvent(onChange);

  useEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: text,
      extensions: [
        pictures,
        THEME,
        history(),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, spellcheck: String(spellCheck), tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((each) => each.annotation(given))) report(state.doc.toString());
        }),
      ],
    });
    editor.current = view;
    return () => view.destroy();
  }, [label, spellCheck]);

  useEffect(() => {
    const view = editor.current;
    if (!view || view.state.doc.eq(view.state.toText(text))) return;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text }, annotations: given.of(true) });
  }, [text]);

  return (
    <div
      ref={host}
      className="flex min-h-0 flex-auto font-mono text-sm outline-accent -outline-offset-2 focus-within:outline-2"
    />
  );
}
