export interface PageSource {
  content: string;
  /** More entries of the page's dictionary. */
  keys?: string;
  annotations?: string[];
}

interface Extras {
  /** Numbered from 3. */
  objects?: string[];
  catalog?: string;
  /** Beside `/F`, which is Helvetica. */
  fonts?: string;
  resources?: string;
  form?: string;
  trailer?: string;
}

const HELVETICA = "/F << /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>";

export function stream(content: string, keys = ""): string {
  return `<< ${keys} /Length ${content.length} >>\nstream\n${content}\nendstream`;
}

export function appearance(content: string): string {
  return stream(content, `/Subtype /Form /BBox [0 0 200 18] /Resources << /Font << ${HELVETICA} >> >>`);
}

export function at(x: number, y: number, text: string, size = 10): string {
  return `BT /F ${size} Tf ${x} ${y} Td (${text}) Tj ET\n`;
}

/** A grey picture of 64 by 64 pixels over `area`, which is a matrix. */
export function picture(area: string, shade: (x: number, y: number) => number): string {
  const pixels = Buffer.from(Array.from({ length: 64 * 64 }, (_, index) => shade(index % 64, index >> 6)));
  return `q ${area} cm BI /W 64 /H 64 /BPC 8 /CS /G /F /AHx ID ${pixels.toString("hex")}> EI Q\n`;
}

/** Pages of 600 by 800 points, from the operators that draw them. */
export function buildPdf(pages: (string | PageSource)[], extras: Extras = {}): Uint8Array {
  const { catalog = "", fonts = "", resources = "", form = "", trailer = "" } = extras;
  const objects = ["", "", ...(extras.objects ?? [])];
  const add = (object: string): string => `${objects.push(object)} 0 R`;
  const fields: string[] = [];
  const kids = pages.map((page) => {
    const { content, keys = "", annotations = [] } = typeof page === "string" ? { content: page } : page;
    const references = annotations.map((entries) => add(`<< /Type /Annot ${entries} >>`));
    fields.push(...references.filter((_, index) => annotations[index]?.includes("/FT")));
    const drawing = `/Resources << /Font << ${HELVETICA} ${fonts} >> ${resources} >> /Contents ${add(stream(content))}`;
    return add(
      `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] ${drawing} /Annots [${references.join(" ")}] ${keys} >>`,
    );
  });
  const acroForm = `/AcroForm << /Fields [${fields.join(" ")}] /DA (/F 10 Tf 0 g) /DR << /Font << ${HELVETICA} >> >> ${form} >>`;
  objects[0] = `<< /Type /Catalog /Pages 2 0 R ${fields.length > 0 || form ? acroForm : ""} ${catalog} >>`;
  objects[1] = `<< /Type /Pages /Count ${kids.length} /Kids [${kids.join(" ")}] >>`;

  let file = "%PDF-1.7\n";
  let index = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [place, object] of objects.entries()) {
    index += `${String(file.length).padStart(10, "0")} 00000 n \n`;
    file += `${place + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${file.length}\n%%EOF`;
  return Buffer.from(file + index + end, "latin1");
}

/** Its pages are narrow, and so quick to draw. */
export function scan(pages: number): Uint8Array {
  const page = { content: "q 10 0 0 10 5 5 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q", keys: "/CropBox [0 0 20 800]" };
  return buildPdf(Array.from({ length: pages }, () => page));
}
