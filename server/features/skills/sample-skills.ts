import { type OwnSkill, ownSkillSchema } from "../../../shared/skills/own-skill.ts";

/** Model-written. The shop and its goods are made up. */
const GIFTS = [
  ["Pour-over coffee set", 38, "coffee kitchen morning"],
  ["Hand coffee grinder", 54, "coffee kitchen travel"],
  ["Loose-leaf tea sampler", 22, "tea kitchen calm"],
  ["Cast-iron skillet", 45, "cooking kitchen"],
  ["Sourdough starter kit", 29, "baking cooking kitchen"],
  ["Windowsill herb garden", 27, "gardening plants cooking"],
  ["Forged hand trowel", 24, "gardening outdoors plants"],
  ["Pocket bird guide", 16, "birds nature books hiking outdoors"],
  ["Compact binoculars", 79, "birds nature hiking outdoors travel"],
  ["Merino hiking socks", 21, "hiking outdoors running clothes"],
  ["Insulated trail flask", 32, "hiking camping outdoors coffee tea"],
  ["Rechargeable head torch", 36, "camping hiking running outdoors"],
  ["Bicycle multi-tool", 26, "cycling tools outdoors"],
  ["Watercolour travel set", 34, "painting art travel"],
  ["Linen-bound sketchbook", 18, "drawing art writing"],
  ["Steel-nib fountain pen", 42, "writing office"],
  ["Clip-on reading light", 15, "reading books"],
  ["Wool throw", 85, "home reading calm"],
  ["Cooperative board game", 44, "games family friends"],
  ["Star map jigsaw", 23, "puzzles games astronomy family"],
  ["Soprano ukulele", 65, "music learning"],
  ["Pocket speaker", 59, "music technology travel"],
  ["Build-a-robot kit", 48, "children technology science"],
  ["Cork yoga mat", 62, "yoga fitness calm"],
] as const;

const SEARCH = `const GIFTS = [
${GIFTS.map(([title, price, tags], index) => `  ${JSON.stringify({ id: `g${101 + index}`, title, price, tags })},`).join("\n")}
];

export default function ({ input }) {
  const stems = ((input.interests ?? "").toLowerCase().match(/[a-z]{3,}/g) ?? []).map((word) => word.replace(/(?<=...)(ing|es|e|s)$/, ""));
  const matches = (gift) => stems.filter((stem) => \` \${gift.title} \${gift.tags}\`.toLowerCase().includes(\` \${stem}\`)).length;
  return GIFTS.filter((gift) => gift.price <= (input.max_price ?? Infinity))
    .filter((gift) => !input.ids?.length || input.ids.includes(gift.id))
    .sort((a, b) => matches(b) - matches(a))
    .slice(0, 10);
}
`;

/** The skills that templates need. Every server has them. */
export const SAMPLE_SKILLS: readonly OwnSkill[] = [
  ownSkillSchema.parse({
    id: "sample-gifts",
    description: "Search a made-up shop’s catalogue. It comes with the Gift Finder template.",
    tools: [
      {
        kind: "script",
        name: "search_gifts",
        description:
          "Returns up to 10 gifts from the catalogue, the best match first, each with id, title, price and tags.",
        effect: "read",
        parameters: {
          type: "object",
          properties: {
            interests: { type: "string", description: "A few words, like: hiking coffee." },
            max_price: { type: "number", description: "In dollars." },
            ids: { type: "array", items: { type: "string" }, description: "Only to look up gifts that you know." },
          },
        },
        code: SEARCH,
      },
    ],
  }),
];
