import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";
import { chardet } from "jschardet";

/** The Latin code pages of Windows, by who uses them. English is absent: browsers ask for it in every country. */
const LATIN_PAGES = {
  "Windows-1250": ["bs", "cs", "hr", "hu", "pl", "ro", "sk", "sl", "sq", "sr"],
  "Windows-1252": [
    "ca",
    "da",
    "de",
    "es",
    "eu",
    "fi",
    "fr",
    "ga",
    "gl",
    "is",
    "it",
    "nb",
    "nl",
    "nn",
    "no",
    "pt",
    "sv",
  ],
  "Windows-1254": ["az", "tr"],
  "Windows-1257": ["et", "lt", "lv"],
  "Windows-1258": ["vi"],
};

const WESTERN = "Windows-1252";
const MOST_LANGUAGES = 10;

/** `es-MX,es;q=0.9,en;q=0.8` gives `es,en`. */
export function languagesIn(acceptLanguage = ""): string | null {
  const languages = acceptLanguage.toLowerCase().match(/(?<=(?:^|,) ?)[a-z]{2,3}\b/g) ?? [];
  return [...new Set(languages)].slice(0, MOST_LANGUAGES).join(",") || null;
}

/**
 * The same byte is ñ in Madrid and ń in Gdańsk, and a few names hardly settle which. So among the Latin code pages, one
 * that suits the uploader wins where jschardet finds it at least this `share` as likely as its first choice. jschardet
 * leans to Windows-1250, so its users need no help against the Western page.
 */
function preference(languages: string): { pages: string[]; share: number } {
  const spoken = languages.split(",");
  const own = Object.entries(LATIN_PAGES).flatMap(([page, users]) =>
    users.some((language) => spoken.includes(language)) ? [page] : [],
  );
  if (own.length === 0) return { pages: [WESTERN], share: 0.8 };
  return { pages: own.includes("Windows-1250") ? [...own, WESTERN] : own, share: 0.7 };
}

/** jschardet takes 100 ms to set up and 50 ms for each MB, so it is spared a long text that is plainly UTF-8. */
const LONG_BYTES = 16 * 1024;
/** Formats that are written in ASCII, as PDF and PostScript can be, begin with a sign. */
const STARTS_AS_PROSE = /^(?:\xef\xbb\xbf)?[\w"]/;
/** What makes jschardet think of binary data, UTF-16 or ISO 2022: every control character but tabs and line ends. */
const CONTROL_BYTES = [...Array(32).keys(), 0x7f].filter((byte) => byte < 0x09 || byte > 0x0d);

function detect(bytes: Uint8Array, languages: string): string | null | undefined {
  const whole = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  const isPlain =
    whole.length >= LONG_BYTES &&
    STARTS_AS_PROSE.test(whole.toString("latin1", 0, 4)) &&
    isUtf8(whole) &&
    !CONTROL_BYTES.some((byte) => whole.includes(byte));
  return isPlain ? "utf-8" : guess(bytes, languages);
}

function guess(bytes: Uint8Array, languages: string): string | null | undefined {
  const ranked = chardet.detectAll(withoutSignature(bytes), {
    maxBytes: Number.MAX_SAFE_INTEGER,
    encodingEra: chardet.EncodingEra.MODERN_WEB,
    preferSuperset: true,
    excludeEncodings: ["utf-8-sig"],
    ignoreThreshold: true,
  });
  const [first] = ranked;
  if (!first?.encoding || !Object.hasOwn(LATIN_PAGES, first.encoding)) return first?.encoding;
  const { pages, share } = preference(languages);
  const suited = ranked.find(({ encoding }) => pages.includes(encoding ?? ""));
  return (suited && suited.confidence >= first.confidence * share ? suited : first).encoding;
}

/** jschardet takes whatever starts with one of these for binary, even a table headed `BMI`. Spaces hide them. */
const LETTER_SIGNATURES = /^(?:BM|MZ|ID3|BZh|GIF8|PAR1|OTTO|ARROW1|8BPS|MThd|OggS|fLaC|qoif|wOF|dex\n)/;

function withoutSignature(bytes: Uint8Array): Uint8Array {
  const isMistaken = LETTER_SIGNATURES.test(String.fromCharCode(...bytes.subarray(0, 6)));
  return isMistaken ? Buffer.concat([Buffer.from("  "), bytes]) : bytes;
}

/** Undefined when the bytes are not text. `languages` are the uploader's, as `languagesIn` gives them. */
export function bytesToText(
  bytes: Uint8Array,
  chosen?: string,
  languages?: string | null,
): { text: string; encoding: string } | undefined {
  const encoding = chosen ?? detect(bytes, languages ?? "");
  return encoding && iconv.encodingExists(encoding) ? { text: iconv.decode(bytes, encoding), encoding } : undefined;
}

/**
 * For text from a library that uses Node 20's TextDecoder, which reads Windows-1252 as Latin-1 and so turns €, dashes
 * and curly quotes into control characters.
 */
export function mendWestern(text: string): string {
  return text.replace(/[\x80-\x9f]/g, (control) => iconv.decode(Buffer.from(control, "latin1"), WESTERN));
}
