import { strToU8, zipSync } from "fflate";

const OFFICE = "http://schemas.openxmlformats.org";
const NAMESPACES = `xmlns:w="${OFFICE}/wordprocessingml/2006/main" xmlns:r="${OFFICE}/officeDocument/2006/relationships"`;

export interface WordParts {
  /** By relationship id: its kind, its target, and the content of the part if it has one. */
  linked?: Record<string, [kind: string, target: string, content?: string]>;
  files?: Record<string, string>;
  main?: string;
  styles?: string;
  numbering?: string;
  settings?: string;
  footnotes?: string;
  endnotes?: string;
  comments?: string;
}

export function part(root: string, content: string): string {
  return `<w:${root} ${NAMESPACES}>${content}</w:${root}>`;
}

export function relationships(linked: NonNullable<WordParts["linked"]>): string {
  const each = Object.entries(linked).map(
    ([id, [kind, target]]) =>
      `<Relationship Id="${id}" Type="${OFFICE}/officeDocument/2006/relationships/${kind}" Target="${target}"/>`,
  );
  return `<Relationships xmlns="${OFFICE}/package/2006/relationships">${each.join("")}</Relationships>`;
}

export function docx(body: string, { linked, files, main = "document.xml", ...named }: WordParts = {}): Uint8Array {
  const all = { ...linked };
  for (const [kind, content] of Object.entries(named)) all[kind] = [kind, `${kind}.xml`, part(kind, content)];
  const parts = Object.entries({
    "_rels/.rels": relationships({ main: ["officeDocument", `word/${main}`] }),
    [`word/${main}`]: part("document", `<w:body>${body}</w:body>`),
    [`word/_rels/${main}.rels`]: relationships(all),
    ...Object.fromEntries(
      Object.values(all).flatMap(([, target, content]) => (content ? [[`word/${target}`, content]] : [])),
    ),
    ...files,
  });
  return zipSync(Object.fromEntries(parts.map(([name, content]) => [name, strToU8(content)])));
}

export function run(text: string, properties = ""): string {
  const escaped = text.replace(/[&<>]/g, (each) => `&#${each.charCodeAt(0)};`).replaceAll("\n", "</w:t><w:br/><w:t>");
  return `<w:r><w:rPr>${properties}</w:rPr><w:t xml:space="preserve">${escaped}</w:t></w:r>`;
}

/** `content` is XML, or else the text of one run. */
export function p(content: string, properties = ""): string {
  return `<w:p><w:pPr>${properties}</w:pPr>${/^<\w+:/.test(content) ? content : run(content)}</w:p>`;
}

export function cell(content: string, properties = ""): string {
  return `<w:tc><w:tcPr>${properties}</w:tcPr>${content.startsWith("<w:") ? content : p(content)}</w:tc>`;
}

/** A row's entries are XML, or else the text of a cell. */
export function table(...rows: string[][]): string {
  const row = (cells: string[]): string => cells.map((each) => (each.startsWith("<w:") ? each : cell(each))).join("");
  return `<w:tbl>${rows.map((cells) => `<w:tr>${row(cells)}</w:tr>`).join("")}</w:tbl>`;
}
