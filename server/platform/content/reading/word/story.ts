import { UnreadableFile } from "../../../../../shared/files.ts";
import { scriptOf } from "../../../../../shared/scripted.ts";
import { drawnText } from "../office/drawing.ts";
import type { OfficePackage, Part } from "../office/office-package.ts";
import { child, childrenOf, descendants, type Element, holding, isTrue, TOO_DEEP, valueAt } from "../office/xml.ts";
import { type Block, hasText, type Look, mark, type Paragraph, plainParagraph, type Span } from "./blocks.ts";
import { type Colour, isColoured, type Paper, shadeOf } from "./colours.ts";
import { type Controls, type Field, fieldFace, fieldLink, fieldName, linkTo } from "./controls.ts";
import { writeEquation } from "./equations.ts";
import { readChart, readDiagram } from "./graphics.ts";
import { Counts, type Numbering } from "./numbering.ts";
import { readTable } from "./read-table.ts";
import { inUnicode, paragraphFormat, type RunFormat, type Style, type Styles } from "./styles.ts";

const MAX_FIELD_DEPTH = 100;

/** What the stories of a document share. */
export interface Source {
  file: OfficePackage;
  styles: Styles;
  numbering: Numbering;
  controls: Controls;
  paper: Paper;
  /** The HTML and text parts that Word takes in on opening, by path. */
  imported: ReadonlyMap<string, Block[]>;
  /** What was met, of which the uploader is told. */
  met: Set<"text" | "picture" | "revision">;
}

/** What only the body does with what it meets. */
export interface StoryListener {
  /** Gives the mark of a footnote, an endnote or a comment. */
  reference(element: Element, ownMark: string | undefined): string;
  commentRange(id: string, isOpen: boolean): void;
  text(text: string): void;
  /** `blocks` is what was read since the last section ended. */
  sectionEnd(section: Element, blocks: Block[]): void;
}

/** What the elements around a run say about it. */
interface Context {
  style: Style;
  ground: Colour;
  link?: string;
  unfilled?: boolean;
}

interface OpenField extends Field {
  isInResult: boolean;
  hasResult: boolean;
  link?: string;
  /** The result is that of whichever page was laid out last. */
  isPageNumber?: boolean;
}

/** A flow of text, as Word shows it with tracked changes accepted: the body, a header, a note or a text box. */
export class Story {
  readonly #source: Source;
  readonly #part: Part;
  readonly #listener?: StoryListener;
  readonly #counts: Counts;
  readonly #boxCounts = new Counts();
  readonly #fields: OpenField[] = [];
  /** The starts of fields that never end. All that follows one would be taken for its code. */
  #endless = new Set<Element>();
  #blocks: Block[] = [];
  #spans: Span[] = [];
  /** The boxes and charts that are anchored in the current paragraph, and follow it. */
  #anchored: Block[] = [];
  #position = 0;

  constructor(source: Source, part: Part, listener?: StoryListener, counts = new Counts()) {
    this.#source = source;
    this.#part = part;
    this.#listener = listener;
    this.#counts = counts;
  }

  read(container: Element, ground: Colour = "page"): Block[] {
    const begun: Element[] = [];
    for (const element of descendants(container, "fldChar")) {
      if (element.attributes.fldCharType === "begin") begun.push(element);
      else if (element.attributes.fldCharType === "end") begun.pop();
    }
    this.#endless = new Set(begun);
    return this.#blocksIn(container, ground);
  }

  #blocksIn(container: Element, ground: Colour): Block[] {
    this.#flush();
    const outer = this.#blocks;
    const blocks: Block[] = [];
    this.#blocks = blocks;
    this.#children(container, { style: this.#source.styles.named(), ground });
    this.#flush();
    this.#blocks = outer;
    return blocks;
  }

  #children(parent: Element | undefined, context: Context): void {
    for (const element of parent?.children ?? []) this.#visit(element, context);
  }

  #visit(element: Element, context: Context): void {
    const { name, attributes } = element;
    if (/^(?:ins|del|moveTo|moveFrom)$/.test(name)) this.#source.met.add("revision");
    switch (name) {
      case "p":
        this.#paragraph(element, context);
        break;
      case "r":
        this.#run(element, context);
        break;
      case "tbl":
        this.#table(element, context);
        break;
      case "sdt":
        this.#control(element, context);
        break;
      case "hyperlink": {
        const link = linkTo(this.#part.relationships.get(attributes.id ?? "")?.target, attributes.anchor);
        this.#children(element, { ...context, link });
        break;
      }
      case "fldSimple":
        this.#beginField(attributes.instr ?? "", undefined);
        this.#beginResult();
        this.#children(element, context);
        this.#endField({});
        break;
      case "oMathPara":
        this.#addText(`\n${childrenOf(element, "oMath").map(writeEquation).join("\n")}\n`, {});
        break;
      case "oMath":
        this.#addText(writeEquation(element), {});
        break;
      case "commentRangeStart":
      case "commentRangeEnd":
        this.#listener?.commentRange(attributes.id ?? "", name === "commentRangeStart");
        break;
      case "altChunk":
        this.#import(attributes.id ?? "");
        break;
      case "subDoc":
        throw new UnreadableFile(
          "This Word document keeps its parts in other files. Upload those, or save it as a PDF.",
        );
      case "del":
      case "moveFrom":
        for (const each of descendants(element, "fldChar")) this.#fieldCharacter(each, undefined);
        break;
      default:
        if (!name.endsWith("Pr")) this.#children(element, context);
    }
  }

  #table(table: Element, context: Context): void {
    const { styles, met } = this.#source;
    this.#flush();
    if (table.children.some((row) => child(row, "trPr", "del"))) met.add("revision");
    const properties = child(table, "tblPr");
    const isPlain = !(
      child(properties, "tblpPr") ||
      styles.named(valueAt(properties, "tblStyle") ?? "").isColoured ||
      [properties, ...table.children.map((row) => child(row, "tblPrEx"))].some(isColoured)
    );
    const readCell = (cell: Element): Block[] => {
      const shading = child(cell, "tcPr", "shd");
      return this.#blocksIn(cell, isPlain ? ((shading && shadeOf(shading)) ?? context.ground) : "unknown");
    };
    this.#blocks.push(readTable(table, readCell));
  }

  #import(id: string): void {
    const { file, imported, met } = this.#source;
    const path = this.#part.relationships.get(id)?.path ?? "";
    const blocks = file.bytes(path) && imported.get(path);
    if (!blocks) {
      throw new UnreadableFile(
        "This Word document has a part that Word converts on opening. Open it in Word and save it again.",
      );
    }
    this.#flush();
    for (const block of blocks) this.#blocks.push(block);
    if (blocks.length > 0) met.add("text");
  }

  #paragraph(element: Element, context: Context): void {
    const { styles, numbering, met, file } = this.#source;
    const properties = child(element, "pPr");
    const style = styles.named(valueAt(properties, "pStyle"));
    const own = paragraphFormat(properties);
    const ground = { ...style.paragraph, ...own }.shd ?? context.ground;
    this.#children(element, { ...context, style, ground });

    // A paragraph whose mark is gone runs on into the next, and takes no number.
    const markProperties = child(properties, "rPr");
    const markFormat = styles.ofRun(style, markProperties);
    const isDeleted = child(markProperties, "del") ?? child(markProperties, "moveFrom");
    if (isDeleted) met.add("revision");
    const isInCode = this.#fields.some(({ isInResult }) => !isInResult);
    const isDropCap = /drop|margin/.test(child(properties, "framePr")?.attributes.dropCap ?? "");
    if (!(isDeleted || isInCode || isDropCap)) {
      const { numId = "0", level = 0, outlineLevel = 9, indent } = { ...style.paragraph, ...own };
      const at = own.level ?? numbering.levelOf(numId, style.numberedAs) ?? level;
      const numbered = numbering.next(this.#counts, numId, at, markFormat.language);
      const { label = "", place } = numbered ?? {};
      file.spend(label.length);
      // A hidden paragraph uses up its number.
      if (label && (!(markFormat.vanish || this.#isUnseen(markFormat, ground)) || hasText(this.#spans)))
        this.#spans.unshift(
          { text: markFormat.caps ? inCapitals(label) : label, struck: isStruck(markFormat) },
          { text: " " },
        );
      this.#flush({
        heading: outlineLevel >= 0 && outlineLevel < 9 ? outlineLevel + 1 : undefined,
        item: place,
        indent: own.indent ?? numbered?.indent ?? indent,
      });
    }
    const section = child(properties, "sectPr");
    if (section) this.#listener?.sectionEnd(section, this.#blocks);
  }

  #flush(layout: Pick<Paragraph, "heading" | "item" | "indent"> = {}): void {
    if (hasText(this.#spans)) this.#blocks.push({ kind: "paragraph", spans: this.#spans, ...layout });
    for (const block of this.#anchored) this.#blocks.push(block);
    this.#spans = [];
    this.#anchored = [];
    this.#listener?.text(" ");
  }

  #run(run: Element, context: Context): void {
    const format = this.#source.styles.ofRun(context.style, child(run, "rPr"));
    const look: Look = {
      bold: format.b,
      italic: format.i,
      struck: isStruck(format),
      script: scriptOf(format.vertAlign),
      link: context.link,
      unfilled: context.unfilled,
    };
    const isUnseen = this.#isUnseen(format, context.ground);
    let ownMarkOf: Element | undefined;
    for (const element of run.children) {
      const { name, attributes } = element;
      if (name === "fldChar") this.#fieldCharacter(element, format.vanish || isUnseen ? undefined : look);
      else if (name === "instrText") this.#addCode(element.text);
      else if (format.vanish || name === "rPr") continue;
      else if (name === "ruby") this.#ruby(element, context);
      else if (name === "drawing" || name === "pict" || name === "object") this.#drawing(element, "");
      else if (!name.endsWith("Reference")) {
        const drawn = characterText(element, format);
        // Unlike hidden text, it takes up room, and so keeps its neighbours apart.
        const text = isUnseen ? drawn.replace(/[^\t\n]+/g, " ") : drawn;
        if (ownMarkOf) this.#reference(ownMarkOf, text, look);
        else this.#addText(text, this.#isRaised(text, format) ? { ...look, script: "superscript" } : look);
        ownMarkOf = undefined;
      } else if (isTrue(attributes.customMarkFollows)) ownMarkOf = element;
      else this.#reference(element, undefined, look);
    }
    if (ownMarkOf) this.#reference(ownMarkOf, "", look);
  }

  #isUnseen({ color, highlight, shd, hasEffect }: RunFormat, ground: Colour): boolean {
    return !hasEffect && this.#source.paper.hides(color, highlight ?? shd ?? ground);
  }

  /** An exponent can also be made by lifting it. Converted PDFs lift whole lines, which means nothing. */
  #isRaised(text: string, { position = 0 }: RunFormat): boolean {
    const isLifted = position - this.#position >= 4 && position > 0;
    this.#position = position;
    return isLifted && /^[-−]?\d{1,3}$/.test(text) && /\S/.test(this.#spans.at(-1)?.text.at(-1) ?? "");
  }

  #reference(element: Element, ownMark: string | undefined, { struck }: Look): void {
    if (this.#isShowing()) this.#add(this.#listener?.reference(element, ownMark) ?? "", { struck });
  }

  #ruby(element: Element, context: Context): void {
    this.#children(child(element, "rubyBase"), context);
    this.#add("(", {});
    this.#children(child(element, "rt"), context);
    this.#add(")", {});
  }

  #isShowing(): boolean {
    return this.#fields.every(({ isInResult, isPageNumber }) => isInResult && !isPageNumber);
  }

  #addText(text: string, look: Look): void {
    if (!this.#add(text, look)) return;
    if (/\S/.test(text)) this.#source.met.add("text");
    this.#listener?.text(text);
  }

  #add(text: string, look: Look): boolean {
    if (!text || !this.#isShowing()) return false;
    let { link } = look;
    for (const field of this.#fields) {
      field.hasResult ||= /\S/.test(text);
      link = field.link ?? link;
    }
    this.#source.file.spend(text.length + (link === this.#spans.at(-1)?.link ? 0 : (link?.length ?? 0)));
    this.#spans.push({ ...look, link, text });
    return true;
  }

  /** `look` is absent in hidden text. */
  #fieldCharacter(element: Element, look: Look | undefined): void {
    if (this.#endless.has(element)) return;
    const type = element.attributes.fldCharType;
    if (type === "begin") this.#beginField("", child(element, "ffData"));
    else if (type === "separate") this.#beginResult();
    else this.#endField(look);
  }

  #beginField(code: string, form: Element | undefined): void {
    if (this.#fields.push({ code, form, isInResult: false, hasResult: false }) > MAX_FIELD_DEPTH) {
      throw new UnreadableFile(TOO_DEEP);
    }
  }

  #addCode(code: string): void {
    const field = this.#fields.at(-1);
    if (field) field.code += code;
  }

  #beginResult(): void {
    const field = this.#fields.at(-1);
    if (!field || field.isInResult) return;
    field.isInResult = true;
    field.link = fieldLink(field);
    field.isPageNumber = this.#isOnEveryPage() && /^(?:PAGE|NUMPAGES|SECTIONPAGES)$/.test(fieldName(field));
  }

  #endField(look: Look | undefined): void {
    this.#beginResult();
    const field = this.#fields.pop();
    if (!field || !look || field.hasResult) return;
    if (field.isPageNumber) this.#add("#", look);
    else this.#addText(fieldFace(field), look);
  }

  #isOnEveryPage(): boolean {
    return this.#part.root.name === "hdr" || this.#part.root.name === "ftr";
  }

  #control(control: Element, context: Context): void {
    const content = child(control, "sdtContent");
    const face = this.#source.controls.faceOf(control);
    if (face === undefined) {
      this.#children(content, { ...context, unfilled: this.#source.controls.isUnfilled(control) });
      return;
    }
    const run = holding(
      "r",
      [{ ...holding("t", []), text: face.replace(/\r\n?/g, "\n") }],
      child(control, "sdtPr", "rPr"),
    );
    const [paragraph] = descendants(content, "p");
    this.#visit(paragraph ? holding("p", [run], child(paragraph, "pPr")) : run, context);
  }

  /** `described` is the alternative text of the drawing that the element is in. */
  #drawing(element: Element, described: string): void {
    if (!this.#isShowing()) return;
    const { file, met } = this.#source;
    const { name, attributes } = element;
    const about = (child(element, "docPr") ?? child(element, "nvPicPr", "cNvPr") ?? child(element, "cNvPr") ?? element)
      .attributes;
    if (isTrue(about.hidden) || /visibility: ?hidden/.test(attributes.style ?? "")) return;
    const description = about.descr || about.alt || described || about.title || "";
    const anchor = (blocks: Block[]): void => {
      for (const block of blocks) this.#anchored.push(block);
      if (blocks.length > 0) met.add("text");
    };
    const embedded = child(element, "OLEObject") ?? child(element, "control");
    if (embedded || name === "pic" || name === "blip" || name === "imagedata" || name === "contentPart") {
      const kind = embedded ? "Embedded object" : name === "contentPart" ? "Handwriting" : "Picture";
      this.#add(mark(kind, embedded ? (embedded.attributes.ProgID ?? embedded.attributes.name) : description), {});
      met.add("picture");
    } else if (name === "txbxContent") {
      const box = new Story(this.#source, this.#part, this.#listener, this.#boxCounts);
      for (const block of box.read(element, "unknown")) this.#anchored.push(block);
    } else if (name === "textpath" && attributes.string) {
      anchor([plainParagraph(this.#isOnEveryPage() ? mark("Watermark", attributes.string) : attributes.string)]);
    } else if (name === "txBody") {
      anchor([plainParagraph(drawnText(element))]);
    } else if (name === "chart") {
      const part = file.linked(this.#part, attributes.id);
      anchor(part ? readChart(part.root, file) : [plainParagraph(mark("Chart", description))]);
    } else if (name === "relIds") {
      const part = file.linked(this.#part, attributes.dm);
      anchor([plainParagraph(mark("Diagram", description)), ...(part ? readDiagram(part.root) : [])]);
    } else {
      for (const each of element.children) this.#drawing(each, description);
    }
  }
}

function isStruck({ strike, dstrike }: RunFormat): boolean {
  return Boolean(strike || dstrike);
}

/** Word leaves these two alone, and 5 µg must not become 5 MG. */
function inCapitals(text: string): string {
  return text.replace(/[^µß]+/g, (letters) => letters.toUpperCase());
}

function characterText({ name, attributes, text }: Element, { font, caps }: RunFormat): string {
  switch (name) {
    case "t": {
      const shown = inUnicode(text.replace(/\r\n?/g, "\n").replaceAll("\u00ad", ""), font);
      return caps ? inCapitals(shown) : shown;
    }
    case "sym":
      return inUnicode(String.fromCharCode(Number.parseInt(attributes.char ?? "", 16) || 0xfffd), attributes.font);
    case "tab":
    case "ptab":
      return "\t";
    case "br":
    case "cr":
      return "\n";
    case "noBreakHyphen":
      return "-";
    default:
      return "";
  }
}
