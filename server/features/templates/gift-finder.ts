import type { Template } from "./template.ts";

const COLUMNS = [
  "id",
  "title",
  { name: "price", type: "number" },
  { name: "score", type: "number" },
  "reason",
] as const;

const CHECK = `export default async function (ctx) {
  const { gifts } = ctx.artifacts.suggestions;
  // Titles and prices come from the catalogue, never from the model.
  const stocked = await ctx.call("search_gifts", { ids: gifts.map((gift) => gift.id) });
  if (stocked.length === 0) throw new Error("None of the suggested gifts is in the catalogue.");
  const shortlist = stocked.map(({ id, title, price }) => {
    const { score, reason = "" } = gifts.find((gift) => gift.id === id);
    return { id, title, price, score, reason };
  });
  return { shortlist: shortlist.sort((a, b) => b.score - a.score) };
}
`;

const BASKET = `export default function (ctx) {
  const items = ctx.artifacts.shortlist.map(({ id, title, price }) => ({ id, title, price, quantity: 1 }));
  return { basket: { status: "draft", items, total: items.reduce((sum, item) => sum + item.price, 0) } };
}
`;

const SAMPLE_GIFTS = [
  { id: "g111", title: "Insulated trail flask", score: 0.95, reason: "Keeps coffee hot on a long walk." },
  { id: "g101", title: "Pour-over coffee set", score: 0.8, reason: "For slow mornings at home." },
  { id: "g110", title: "Merino hiking socks", score: 0.7, reason: "A walker never has enough of them." },
  { id: "g108", title: "Pocket bird guide", score: 0.55, reason: "Light enough to take along." },
];

const RETIRING_COLLEAGUE = {
  recipient: "A colleague who is retiring",
  interests: "hiking and coffee",
  budget: 50,
  checkout_url: "https://shop.example/checkout-drafts",
};

export const giftFinder: Template = {
  id: "gift-finder",
  document: {
    name: "Gift Finder",
    description: "Search a catalogue for gifts, pick from the shortlist, and start a checkout.",
    icon: "🎁",
    tags: ["shopping"],
    input_schema: [
      { id: "recipient", label: "Who is it for?", type: "text", required: true, placeholder: "A colleague" },
      { id: "interests", label: "What do they like?", type: "text", description: "Leave it empty to be asked." },
      { id: "budget", label: "Budget in dollars", type: "number", min: 25, description: "Leave it empty to be asked." },
      {
        id: "checkout_url",
        label: "Checkout address",
        type: "text",
        required: true,
        placeholder: "https://shop.example/checkout-drafts",
        description: "The draft order is posted here, with an Idempotency-Key.",
      },
    ],
    stages: [
      {
        id: "suggest",
        name: "Suggest gifts",
        stage_type: "agent",
        skills: ["sample-gifts"],
        temperature: 0.2,
        timeout_ms: 600_000,
        goal: [
          "Find gifts for: {{recipient}}",
          "{{#if interests}}They like: {{interests}}{{else}}First ask what they like, with ask_user.{{/if}}",
          "{{#if budget}}A gift may cost up to {{budget}} dollars.{{else}}First ask for the budget, with ask_user.{{/if}}",
          "Call search_gifts, and choose 3 to 7 of its gifts. Score each from 0 to 1 for how well it fits, and say why in one sentence.",
        ].join("\n"),
        artifact_defs: [
          {
            id: "suggestions",
            title: "Suggestions",
            format: "json",
            schema: {
              type: "object",
              required: ["gifts"],
              properties: {
                gifts: {
                  type: "array",
                  minItems: 3,
                  maxItems: 7,
                  items: {
                    type: "object",
                    required: ["id", "title", "score"],
                    properties: {
                      id: { type: "string" },
                      title: { type: "string" },
                      score: { type: "number", minimum: 0, maximum: 1 },
                      reason: { type: "string" },
                    },
                  },
                },
              },
            },
          },
        ],
      },
      {
        id: "check",
        name: "Check the catalogue",
        stage_type: "script",
        skills: ["sample-gifts"],
        script_code: CHECK,
        artifact_defs: [{ id: "shortlist", title: "Shortlist", format: "csv", columns: [...COLUMNS] }],
      },
      {
        id: "pick",
        name: "Pick",
        stage_type: "human",
        human_message: "Keep what you want to buy, and remove the rest.",
      },
      {
        id: "fill_basket",
        name: "Fill the basket",
        stage_type: "script",
        script_code: BASKET,
        artifact_defs: [{ id: "basket", title: "Basket", format: "json" }],
      },
      {
        id: "checkout",
        name: "Start the checkout",
        stage_type: "tool",
        run_if: "basket.total > 0",
        tool: "http_request",
        arguments: { method: "POST", url: "{{checkout_url}}", body: "{{basket}}" },
        idempotent: true,
        artifact_defs: [{ id: "draft_order", title: "The shop’s answer", format: "json" }],
      },
    ],
    examples: [
      {
        id: "retiring_colleague",
        name: "A retiring colleague",
        input: RETIRING_COLLEAGUE,
        checks: [
          { artifact: "check.shortlist", kind: "condition", value: "row_count >= 3 && row.price <= input.budget" },
          {
            artifact: "check.shortlist",
            kind: "rubric",
            value: "Most of the gifts suit someone who likes hiking or coffee.",
          },
          { artifact: "fill_basket.basket", kind: "condition", value: 'basket.status == "draft" && basket.total > 0' },
        ],
      },
    ],
  },
  sample: { input: RETIRING_COLLEAGUE },
  sampleOutputs: [{ stage: "suggest", artifact: "suggestions", text: JSON.stringify({ gifts: SAMPLE_GIFTS }) }],
};
