import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { bytesToText, languagesIn } from "./bytes-to-text.ts";

const NAMES = "nombre,ciudad,cuota\r\nMuñoz,Logroño,10\r\nPérez,Madrid,12\r\nGarcía,Logroño,9\r\n";
const POLISH = "nazwisko,miasto\r\nWiśniewski,Łódź\r\nDąbrowska,Gdańsk\r\nWójcik,Białystok\r\n";

function read(text: string, encoding: string, acceptLanguage?: string) {
  return bytesToText(iconv.encode(text, encoding), undefined, languagesIn(acceptLanguage))?.text;
}

test.each([
  ["windows-1252", NAMES],
  ["windows-1250", POLISH],
  ["windows-1251", "фамилия,город\r\nИванов,Москва\r\nСмирнова,Казань\r\n"],
  ["windows-1253", "όνομα,πόλη\r\nΠαπαδόπουλος,Αθήνα\r\n"],
  ["shift_jis", "名前,住所\r\n山田さん,東京都の北区\r\n"],
  ["utf-16", POLISH],
  ["utf-8", POLISH],
])("%s reads the same whoever uploads it", (encoding, text) => {
  for (const languages of [undefined, "*", "en-US,en;q=0.9", "es-ES,es;q=0.9", "pl", "ja"]) {
    expect(read(text, encoding, languages)).toBe(text);
  }
});

test.each([
  ["es-MX,es;q=0.9,en;q=0.8", "windows-1252", "name\r\nMuñoz\r\n"],
  ["en-GB, fr;q=0.5", "windows-1252", "name,city\r\nRoux,Hyères\r\n"],
  ["es-ES", "windows-1252", `${NAMES}Ibáñez,León,7\r\n`],
  [undefined, "windows-1252", `${NAMES}Ibáñez,León,7\r\n`],
  ["en-GB", "windows-1252", "item,price\r\nTea,£3.50\r\nCake,£4\r\n"],
  ["de-DE", "windows-1252", "Name;Fläche\r\nMüller;25 m²\r\nGroß;30 m³\r\n"],
  ["fr-FR", "windows-1252", "nom;prix\r\nCafé crème;3,50 €\r\nŒuf;2,00 €\r\n"],
  ["tr-TR", "windows-1254", "ad;sehir\r\nAyşe;İzmir\r\nÇağla;Muğla\r\n"],
  ["pl", "windows-1250", "miasto\r\nGdańsk\r\nPoznań\r\n"],
  ["de,pl;q=0.5", "windows-1250", "miasto\r\nGdańsk\r\nPoznań\r\n"],
])("a short file from a reader of %s is read in %s", (languages, encoding, text) => {
  expect(read(text, encoding, languages)).toBe(text);
});

test("only the languages of a header are kept", () => {
  expect(languagesIn("es-MX,ES;q=0.9, zh-Hant-TW;q=0.8,*;q=0.1")).toBe("es,zh");
  expect(languagesIn("*")).toBeNull();
});

test("a long text is judged by all of its bytes", () => {
  const start = Buffer.from("name,city\r\nAnna,Lyon\r\n".repeat(5000));
  const endingIn = (end: Buffer) => bytesToText(Buffer.concat([start, end]), undefined, "de");
  const end = "Jürgen Müller,Zürich\r\n".repeat(20);
  expect(endingIn(Buffer.from(end))).toEqual({ text: start + end, encoding: "utf-8" });
  expect(endingIn(Buffer.from(end, "latin1"))?.text).toBe(start + end);
  expect(endingIn(Buffer.alloc(50_000, 1))).toBeUndefined();
});
