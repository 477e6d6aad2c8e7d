import { posix } from "node:path";
import { UnreadableFile } from "../../../../../shared/files.ts";
import { zipEntries } from "../../zip.ts";
import { childrenOf, type Element, parseXml } from "./xml.ts";

export interface Relationship {
  id: string;
  /** The last word of its type, such as `styles`. */
  kind: string;
  /** As written: an address, or a path from the part. */
  target: string;
  /** The part that it names, if it names one. */
  path: string;
}

export interface Part {
  root: Element;
  relationships: ReadonlyMap<string, Relationship>;
}

/** The parts of a document or a workbook, and the relationships that lead from one to another. */
export class OfficePackage {
  readonly #files: Map<string, Uint8Array>;
  #allowance = 10_000_000;

  /** Each part is held to the size that the archive's index declares, which is the size that was checked. */
  static async open(bytes: Uint8Array, wanted = /\.(?:xml|rels)$/i): Promise<OfficePackage> {
    const files = new Map<string, Uint8Array>();
    for await (const entry of zipEntries(bytes)) {
      if (wanted.test(entry.name)) files.set(pathOf("", entry.name), await entry.bytes());
    }
    return new OfficePackage(files);
  }

  private constructor(files: Map<string, Uint8Array>) {
    this.#files = files;
    for (const bytes of files.values()) this.#allowance += 4 * bytes.length;
  }

  /** A few bytes can show a long address, value or chart once more, so what is read is held in step with the file. */
  spend(characters: number): void {
    this.#allowance -= characters;
    if (this.#allowance < 0) {
      throw new UnreadableFile("This file repeats its content too often to be read. Split it into parts.");
    }
  }

  bytes(path: string | undefined): Uint8Array | undefined {
    const bytes = path === undefined ? undefined : this.#files.get(path.toLowerCase());
    this.spend(bytes?.length ?? 0);
    return bytes;
  }

  part(path: string | undefined): Part | undefined {
    const bytes = this.bytes(path);
    if (path === undefined || !bytes?.length) return undefined;
    return { root: parseXml(bytes), relationships: this.relationshipsOf(path) };
  }

  /** The part that an element points to. */
  linked(from: Part, id = ""): Part | undefined {
    return this.part(from.relationships.get(id)?.path);
  }

  /** A part of which a document has one, such as its styles. */
  ofKind(from: Part, kind: string): Part | undefined {
    return this.part(pathOfKind(from.relationships, kind) ?? `word/${kind}.xml`);
  }

  /** What the part at `path` refers to, by id. */
  relationshipsOf(path: string): Map<string, Relationship> {
    const folder = posix.dirname(path);
    const bytes = this.bytes(pathOf(folder, `_rels/${posix.basename(path)}.rels`));
    return new Map(
      childrenOf(bytes?.length ? parseXml(bytes) : undefined, "Relationship").map(({ attributes }) => {
        const { Id: id = "", Type: type = "", Target: target = "" } = attributes;
        return [id, { id, kind: posix.basename(type), target, path: pathOf(folder, target) }];
      }),
    );
  }
}

export function pathOfKind(relationships: Part["relationships"], kind: string): string | undefined {
  return [...relationships.values()].find((each) => each.kind === kind)?.path;
}

/** The names of parts are the same in any case, and some writers part them with backslashes. */
function pathOf(folder: string, target: string): string {
  return posix.resolve("/", folder, target.replaceAll("\\", "/").replaceAll("%20", " ")).slice(1).toLowerCase();
}
