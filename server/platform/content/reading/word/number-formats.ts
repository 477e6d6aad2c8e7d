type Format = (count: number) => string | undefined;

function range(first: number, length: number): string {
  return String.fromCodePoint(...Array.from({ length }, (_, at) => first + at));
}

/** After z come aa and bb. */
function doubling(letters: string): Format {
  return (count) => letters[(count - 1) % letters.length]?.repeat(Math.ceil(count / letters.length));
}

function cycling(letters: string): Format {
  return (count) => letters[(count - 1) % letters.length];
}

function fixed(signs: string): Format {
  return (count) => signs[count - 1];
}

function digits(signs: string): Format {
  return (count) => String(count).replace(/\d/g, (digit) => signs.charAt(Number(digit)));
}

/** Each sign is written as often as its value fits. */
function additive(signs: string[], values: number[]): Format {
  return (count) => {
    let left = count;
    const written = values.map((value, at) => {
      const times = Math.floor(left / value);
      left %= value;
      return signs[at]?.repeat(times);
    });
    return written.join("");
  };
}

/** Digits with their units, as in 二十三. `tidy` drops the zeros and ones that a language does not say. */
function counting(signs: string, units: string, tidy: (text: string) => string): Format {
  return (count) => {
    const places = [...String(count)].map((digit, at, all) =>
      digit === "0" ? digit : digit + units.charAt(all.length - at - 2),
    );
    return tidy(places.join("").replace(/0+/g, "0").replace(/0$/, "")).replace(/\d/g, (digit) =>
      signs.charAt(Number(digit)),
    );
  };
}

const ONES =
  "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen".split(
    " ",
  );
const TENS = "twenty thirty forty fifty sixty seventy eighty ninety".split(" ");
const ORDINALS: Record<string, string> = {
  one: "first",
  two: "second",
  three: "third",
  five: "fifth",
  eight: "eighth",
  nine: "ninth",
  twelve: "twelfth",
};
const SUFFIXES: Record<string, string> = { one: "st", two: "nd", few: "rd" };
const ORDINAL_RULES = new Intl.PluralRules("en", { type: "ordinal" });

function words(count: number): string {
  if (count < 20) return ONES[count - 1] ?? "";
  if (count < 100) return [TENS[Math.floor(count / 10) - 2], words(count % 10)].filter(Boolean).join("-");
  const [unit, name] = count < 1000 ? [100, "hundred"] : [1000, "thousand"];
  return `${words(Math.floor(count / unit))} ${name} ${words(count % unit)}`.trim();
}

function capitalized(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

const ENGLISH: Record<string, Format> = {
  ordinal: (count) => count + (SUFFIXES[ORDINAL_RULES.select(count)] ?? "th"),
  cardinalText: (count) => capitalized(words(count)),
  ordinalText: (count) =>
    capitalized(words(count).replace(/\w+$/, (last) => ORDINALS[last] ?? `${last.replace(/y$/, "ie")}th`)),
};

const HAN = "〇一二三四五六七八九";
const HANGUL = "영일이삼사오육칠팔구";
const RUSSIAN = "абвгдежзиклмнопрстуфхцчшщыэюя";
const HEBREW = "אבגדהוזחטיכלמנסעפצקרשת";
const roman = additive(
  "M CM D CD C XC L XL X IX V IV I".split(" "),
  [1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1],
);
const hebrew = additive(
  [...HEBREW].reverse(),
  [400, 300, 200, 100, 90, 80, 70, 60, 50, 40, 30, 20, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1],
);
const chinese = counting(HAN, "十百千", (text) => text.replace(/^1十/, "十"));
const chineseToHundred: Format = (count) => (count < 100 ? chinese(count) : digits(`○${HAN.slice(1)}`)(count));
const withoutOnes = (text: string): string => text.replace(/0|1(?=\D)/g, "");

/** ECMA-376, 17.18.59. */
const FORMATS: Record<string, Format> = {
  upperRoman: roman,
  lowerRoman: (count) => roman(count)?.toLowerCase(),
  upperLetter: doubling(range(0x41, 26)),
  lowerLetter: doubling(range(0x61, 26)),
  russianLower: doubling(RUSSIAN),
  russianUpper: doubling(RUSSIAN.toUpperCase()),
  chicago: doubling("*†‡§"),
  hex: (count) => count.toString(16).toUpperCase(),
  numberInDash: (count) => `- ${count} -`,
  decimalFullWidth: digits(range(0xff10, 10)),
  decimalFullWidth2: digits(range(0xff10, 10)),
  decimalEnclosedCircle: fixed(range(0x2460, 20)),
  decimalEnclosedCircleChinese: fixed(range(0x2460, 10)),
  decimalEnclosedParen: fixed(range(0x2474, 20)),
  decimalEnclosedFullstop: fixed(range(0x2488, 20)),
  ideographEnclosedCircle: fixed(range(0x3220, 10)),
  ideographTraditional: fixed("甲乙丙丁戊己庚辛壬癸"),
  ideographZodiac: fixed("子丑寅卯辰巳午未申酉戌亥"),
  ideographZodiacTraditional: (count) =>
    `${cycling("甲乙丙丁戊己庚辛壬癸")(count)}${cycling("子丑寅卯辰巳午未申酉戌亥")(count)}`,
  ideographDigital: digits(HAN),
  ideographLegalTraditional: counting("零壹貳參肆伍陸柒捌玖", "拾佰仟", String),
  chineseCounting: chineseToHundred,
  chineseCountingThousand: chinese,
  chineseLegalSimplified: counting("零壹贰叁肆伍陆柒捌玖", "拾佰仟", String),
  taiwaneseCounting: chineseToHundred,
  taiwaneseCountingThousand: chinese,
  taiwaneseDigital: digits(`○${HAN.slice(1)}`),
  japaneseCounting: counting(HAN, "十百千", withoutOnes),
  japaneseLegal: counting("〇壱弐参四伍六七八九", "拾百阡", (text) => text.replaceAll("0", "")),
  japaneseDigitalTenThousand: digits(HAN),
  aiueo: cycling(`${range(0xff71, 44)}ｦﾝ`),
  aiueoFullWidth: cycling(
    "アイウエオカキクケコサシスセソタチツテトナニヌネノハヒフヘホマミムメモヤユヨラリルレロワヲン",
  ),
  iroha: cycling("ｲﾛﾊﾆﾎﾍﾄﾁﾘﾇﾙｦﾜｶﾖﾀﾚｿﾂﾈﾅﾗﾑｳヰﾉｵｸﾔﾏｹﾌｺｴﾃｱｻｷﾕﾒﾐｼヱﾋﾓｾｽﾝ"),
  irohaFullWidth: cycling(
    "イロハニホヘトチリヌルヲワカヨタレソツネナラムウヰノオクヤマケフコエテアサキユメミシヱヒモセスン",
  ),
  ganada: cycling("가나다라마바사아자차카타파하"),
  chosung: cycling("ㄱㄴㄷㄹㅁㅂㅅㅇㅈㅊㅋㅌㅍㅎ"),
  koreanCounting: counting(HANGUL, "십백천", withoutOnes),
  koreanDigital: digits(HANGUL),
  koreanDigital2: digits(`零${HAN.slice(1)}`),
  hebrew1: (count) => hebrew(count)?.replace(/יה$/, "טו").replace(/יו$/, "טז"),
  hebrew2: (count) => "ת".repeat(Math.floor((count - 1) / HEBREW.length)) + cycling(HEBREW)(count),
  arabicAlpha: doubling("أبتثجحخدذرزسشصضطظعغفقكلمنهوي"),
  arabicAbjad: doubling("أبجدهوزحطيكلمنسعفصقرشتثخذضظغ"),
  // The format has these two names the wrong way round.
  hindiVowels: doubling(range(0x915, 37)),
  hindiConsonants: fixed(range(0x905, 16)),
  hindiNumbers: digits(range(0x966, 10)),
  thaiLetters: doubling("กขคงจฉชซฌญฎฏฐฑฒณดตถทธนบปผฝพฟภมยรลวศษสหฬอฮ"),
  thaiNumbers: digits(range(0xe50, 10)),
};

/** A custom format is named by its first numbers, such as `001, 002, 003, ...`. */
const SAMPLED: Record<string, Format> = {
  α: doubling("αβγδεζηθικλμνξοπρστυφχψω"),
  Α: doubling("ΑΒΓΔΕΖΗΘΙΚΛΜΝΞΟΠΡΣΤΥΦΧΨΩ"),
};

/** A count as a `numFmt` shows it. One that is spelled out in a language other than English comes as digits. */
export function formatCount(count: number, format: string, language = "en"): string {
  if (format === "none" || format === "bullet") return "";
  const padded = format === "decimalZero" ? "01" : /^0{1,9}1(?=,)/.exec(format)?.[0];
  if (padded) return String(count).padStart(padded.length, "0");
  const english = language.startsWith("en") ? ENGLISH[format] : undefined;
  const write = Object.hasOwn(FORMATS, format) ? FORMATS[format] : (SAMPLED[format.charAt(0)] ?? english);
  return (count > 0 && count < 10_000 && write?.(count)) || String(count);
}
