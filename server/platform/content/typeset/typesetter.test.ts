import { expect, test } from "vitest";
import { Typesetter, wrap } from "./typesetter.ts";

const typesetter = new Typesetter("");
const textOf = ({ clusters }) => clusters.map(({ cluster }) => cluster.text).join("");
const glyphsOf = ({ clusters }) => clusters.flatMap(({ cluster }) => cluster.glyphs.map(({ id }) => id));
const line = (text: string, direction = "ltr") => typesetter.line({ text }, direction);
const lines = (text: string, room: number, direction = "ltr") =>
  wrap(typesetter.words([{ text }], direction), room).map(textOf);
const backwards = (text: string) => [...text].reverse().join("");

test.each([
  ["Arabic, Persian and Urdu", "مُحَمَّد می‌خواهم گچ ٹھیک ہے ٢٠٢٧"],
  ["Hebrew and Thaana", "שָׁלוֹם ₪ ދިވެހި"],
  ["South-East Asian scripts", "น้ำที่ปู่ ພາສາລາວ ភាសាខ្មែរ မြန်မာ"],
  ["Indic scripts", "क्षत्रिय বাংলা ਪੰਜਾਬੀ ગુજરાતી ଓଡ଼ିଆ தமிழ் తెలుగు ಕನ್ನಡ മലയാളം සිංහල"],
  ["other alphabets", "ქართული Հայերեն አማርኛ Tiếng Việt Ελληνικά Русский"],
  ["symbols", "→ ⇒ ≤ ≠ ∑ ∫ ℝ 𝑥 ✓ ★ ☐ ① ₹ № ⅓ CO₂ 10⁻⁶ 👍🏽 🇫🇷"],
])("there is a glyph for every character of %s, in every style", (_, text) => {
  for (const style of [{}, { bold: true }, { italics: true }, { code: true }]) {
    const own = new Typesetter(text);
    const set = own.line({ text, ...style }, "ltr");
    expect(own.lacksSome).toBe(false);
    expect(glyphsOf(set)).not.toContain(0);
    expect([...textOf(set)].sort()).toEqual([...text].sort());
  }
});

test("an Arabic letter takes another form at the start, middle and end of a word, and alone", () => {
  const forms = [...line("ععع", "rtl").clusters, ...line("ع", "rtl").clusters];
  expect(new Set(forms.map(({ cluster }) => cluster.glyphs[0].id)).size).toBe(4);
});

test("Arabic letters join across the edge of a link", () => {
  const [word] = typesetter.words([{ text: "ع" }, { text: "عع", link: "https://example.com/" }], "rtl");
  expect(glyphsOf(word).reverse()).toEqual(glyphsOf(line("ععع", "rtl")));
});

test("a Devanagari short i is drawn before its consonant, and read after it", () => {
  const [{ cluster }] = line("कि").clusters;
  expect(cluster.text).toBe("कि");
  expect(cluster.glyphs.at(-1).id).toBe(glyphsOf(line("क"))[0]);
});

test("a Thai tone mark stands above the vowel under it", () => {
  const [vowel, both] = ["ที", "ที่"].map((text) => line(text).clusters[0].cluster);
  expect(both.ascent).toBeGreaterThan(vowel.ascent + 100);
  expect(both.advance).toBe(vowel.advance);
});

test.each([
  ["אב Acme 12 גד", "rtl", `${backwards("גד")} Acme 12 ${backwards("אב")}`],
  ["אב 1,250.00!", "rtl", `!1,250.00 ${backwards("אב")}`],
  ["say אב 12 גד now", "ltr", `say ${backwards("גד")} 12 ${backwards("אב")} now`],
  ["אב 😀 12", "rtl", `12 😀 ${backwards("אב")}`],
  ["-5 C++", "rtl", "-5 C++"],
])("%s is put in order for a %s paragraph", (text, direction, fromTheLeft) => {
  expect(textOf(line(text, direction))).toBe(fromTheLeft);
});

test("brackets in right-to-left text face what they enclose", () => {
  expect(glyphsOf(line("(א)", "rtl"))[0]).toBe(glyphsOf(line("("))[0]);
});

test("a right-to-left paragraph has its first words on its first line", () => {
  expect(lines("אבג דהו זחט יכל", 4, "rtl")).toEqual(["אבג דהו", "זחט יכל"].map(backwards));
});

test("Thai lines break between words", () => {
  expect(lines("โรงเรียนนักเรียนประเทศ", 4.5)).toEqual(["โรงเรียน", "นักเรียน", "ประเทศ"]);
});

test.each(["2027-03-15", "15-Mar-2027", "15 March 2027", "March 15, 2027", "1 250 000,50", "2027-03-15 14:00"])(
  "%s is never broken across lines",
  (figure) => {
    for (let room = 9; room < 16; room += 0.5) {
      expect(lines(`it was paid as ${figure} then`, room).join("\n")).toContain(figure);
    }
  },
);

test("a word longer than a line is broken, and loses nothing", () => {
  const broken = lines("x".repeat(100), 10);
  expect(broken.length).toBeGreaterThan(4);
  expect(broken.join("")).toBe("x".repeat(100));
});
