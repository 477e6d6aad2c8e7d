import { chartTitles } from "../office/drawing.ts";
import { type OfficePackage, pathOfKind } from "../office/office-package.ts";
import { isTrue, relationshipId, scanXml } from "../office/xml.ts";
import type { SheetEntry } from "./open-workbook.ts";
import { RichText } from "./rich-text.ts";
import { type Place, rangeOf, type SheetContent } from "./scan-sheet.ts";

export interface Annotation {
  kind: "comment" | "link" | "ticked" | "not ticked" | "text box" | "chart" | "picture";
  text: string;
  /** Its cell, or the one under its top left corner. */
  place: Place;
}

function placeOf(reference: string): Place {
  const { top, left } = rangeOf(reference);
  return { row: top, column: left };
}

function readNotes(part: Uint8Array | undefined): Annotation[] {
  const notes: Annotation[] = [];
  const rich = new RichText();
  let reference = "";
  scanXml(part, {
    open(name, attributes) {
      if (name === "comment") reference = attributes.ref ?? "";
      rich.open(name, attributes);
    },
    text: (text) => rich.text(text),
    close(name) {
      if (name === "comment") notes.push({ kind: "comment", text: rich.take(), place: placeOf(reference) });
      else rich.close(name);
    },
  });
  return notes;
}

function readThreads(part: Uint8Array | undefined): Annotation[] {
  const comments: Annotation[] = [];
  let isText = false;
  scanXml(part, {
    open(name, { ref = "" }) {
      if (name === "threadedComment") comments.push({ kind: "comment", text: "", place: placeOf(ref) });
      isText = name === "text";
    },
    text(text) {
      const comment = comments.at(-1);
      if (isText && comment) comment.text += text;
    },
    close() {
      isText = false;
    },
  });
  return comments;
}

function controlState(part: Uint8Array | undefined): Annotation["kind"] | undefined {
  let state: Annotation["kind"] | undefined;
  scanXml(part, {
    open(_, { objectType, checked }) {
      if (objectType === "CheckBox" || objectType === "Radio") state = checked === "Checked" ? "ticked" : "not ticked";
    },
  });
  return state;
}

function readDrawing(
  parts: OfficePackage,
  path: string,
  stateOf: (shape: string) => Annotation["kind"] | undefined,
): Annotation[] {
  const relationships = parts.relationshipsOf(path);
  const found: Annotation[] = [];
  const within: string[] = [];
  let place: Place = { row: 0, column: 0 };
  let shape: Annotation | undefined;
  scanXml(parts.bytes(path), {
    open(name, attributes) {
      const parent = within.at(-1);
      within.push(name);
      // What older programs show in place of a shape that is read already.
      if (within.includes("Fallback")) return;
      if (name === "from") place = { row: 0, column: 0 };
      if (name === "br" && shape) shape.text += "\n";
      if (name === "chart") {
        const { title, axes } = chartTitles(parts.part(relationships.get(relationshipId(attributes))?.path)?.root);
        found.push({ kind: "chart", text: [title, ...axes].filter(Boolean).join("; "), place });
      }
      if (name !== "cNvPr") return;
      const { id = "", hidden, descr = "" } = attributes;
      // A control's shape is marked as hidden, since the control is drawn in its place.
      const state = stateOf(id);
      shape = state || !isTrue(hidden) ? { kind: state ?? "text box", text: "", place } : undefined;
      if (shape) found.push(parent === "nvPicPr" ? { kind: "picture", text: descr, place } : shape);
    },
    text(text) {
      const name = within.at(-1);
      if (name === "t" && shape && !within.includes("Fallback")) shape.text += text;
      if (within.at(-2) !== "from" || within.includes("Fallback")) return;
      if (name === "row") place.row = Number(text);
      if (name === "col") place.column = Number(text);
    },
    close(name) {
      within.pop();
      if (name === "p" && shape) shape.text += "\n";
    },
  });
  return found.filter(({ kind, text }) => kind !== "text box" || text.trim());
}

/** What a sheet shows beside its cells' values. */
export function readAnnotations(parts: OfficePackage, sheet: SheetEntry, content: SheetContent): Annotation[] {
  const relationships = parts.relationshipsOf(sheet.path);
  const links = content.links.flatMap(({ relationship, ...place }): Annotation[] => {
    const address = relationships.get(relationship)?.target;
    return address ? [{ kind: "link", text: address, place }] : [];
  });

  // A thread is also stored as a note, wrapped in a notice for older programs.
  const threads = readThreads(parts.bytes(pathOfKind(relationships, "threadedComment")));
  const threaded = new Set(threads.map(({ place }) => `${place.row} ${place.column}`));
  const notes = readNotes(parts.bytes(pathOfKind(relationships, "comments")));

  const drawing = pathOfKind(relationships, "drawing");
  const stateOf = (shape: string): Annotation["kind"] | undefined =>
    controlState(parts.bytes(relationships.get(content.controls.get(shape) ?? "")?.path));
  return [
    ...links,
    ...(drawing ? readDrawing(parts, drawing, stateOf) : []),
    ...threads,
    ...notes.filter(({ place }) => !threaded.has(`${place.row} ${place.column}`)),
  ];
}
