import type { SampleOutput, Template } from "./template.ts";

/** Model-written. The companies and their news are made up. */
const COMPANIES = [
  { company: "Northgate Provisions", site: "northgate", news: "Opened a second depot in the autumn", fit: 9 },
  { company: "Saltmarsh Produce", site: "saltmarsh", news: "Began next-day delivery to restaurants", fit: 8 },
  {
    company: "Three Rivers Dairy Supply",
    site: "three-rivers",
    news: "Added twelve chilled vans to its fleet",
    fit: 8,
  },
  { company: "Oakhollow Bakery Wholesale", site: "oakhollow", news: "Won a contract to supply forty schools", fit: 6 },
  {
    company: "Lantern Tea Importers",
    site: "lantern-tea",
    news: "Handed its deliveries to a national carrier",
    fit: 2,
  },
];

function lines(...rows: string[]): string {
  return `${rows.join("\n")}\n`;
}

function emailTo({ company, news }: (typeof COMPANIES)[number]): string {
  return lines(
    `## ${company}`,
    "",
    `**Subject:** Fewer delivery miles for ${company}`,
    "",
    "Hello,",
    "",
    `I read that ${company} ${news.charAt(0).toLowerCase()}${news.slice(1)}. A change like that usually reshapes the daily rounds. We plan routes for food wholesalers so that the same drops take fewer miles. Would a short call next week be useful?`,
  );
}

const OUTREACH_SAMPLES: SampleOutput[] = [
  {
    stage: "find",
    artifact: "leads",
    text: lines("company,website", ...COMPANIES.map(({ company, site }) => `${company},https://${site}.example`)),
  },
  {
    stage: "enrich",
    artifact: "enriched",
    text: lines(
      "company,news,source,fit",
      ...COMPANIES.map(({ company, site, news, fit }) => `${company},${news},https://${site}.example/news,${fit}`),
    ),
  },
  { stage: "draft", artifact: "drafts", text: COMPANIES.map(emailTo).join("\n") },
];

export const outreachPipeline: Template = {
  id: "outreach-pipeline",
  document: {
    name: "Outreach Pipeline",
    description: "Find leads on the web, research each one, review, then draft emails.",
    icon: "🎯",
    tags: ["sales"],
    input_schema: [
      {
        id: "icp",
        label: "Ideal customer",
        type: "textarea",
        required: true,
        placeholder: "Regional food wholesalers that run their own deliveries",
      },
      { id: "offer", label: "What you offer", type: "text", placeholder: "Route planning that cuts delivery miles" },
      { id: "target_count", label: "How many companies", type: "number", default: 5, min: 1, max: 100, step: 1 },
    ],
    stages: [
      {
        id: "find",
        name: "Find companies",
        stage_type: "agent",
        temperature: 0.2,
        timeout_ms: 600_000,
        skills: ["web-search"],
        goal: "Search the web for {{target_count}} companies that fit this profile: {{icp}}\n\nList only companies that you found. If you cannot search, give up and say why.",
        artifact_defs: [
          {
            id: "leads",
            title: "Leads",
            description: "One row for each company.",
            format: "csv",
            columns: ["company", "website"],
          },
        ],
      },
      {
        id: "enrich",
        name: "Enrich",
        stage_type: "agent",
        temperature: 0.2,
        timeout_ms: 600_000,
        skills: ["web-search", "web-fetch"],
        for_each: { over: "leads", on_error: "skip" },
        max_steps: 10,
        goal: "Search the web for recent news about {{item.company}} ({{item.website}}). Give one row: the company, one piece of news, the address of the page that reports it, and a fit from 1 to 10 against this profile: {{icp}}\n\nLeave the news and its source empty if you find none.",
        artifact_defs: [
          {
            id: "enriched",
            title: "Enriched leads",
            description: "A company with its news and its fit.",
            format: "csv",
            columns: ["company", "news", "source", { name: "fit", type: "number" }],
          },
        ],
      },
      {
        id: "review",
        name: "Review leads",
        stage_type: "human",
        human_message: "Remove the companies that you do not want to contact. Check the news against its source.",
      },
      {
        id: "draft",
        name: "Draft emails",
        stage_type: "agent",
        temperature: 0.2,
        timeout_ms: 600_000,
        goal: "Write one short email to each company below, under a heading with its name. Open with its news, if it has any.{{#if offer}} We offer: {{offer}}{{/if}}\n\n{{enriched}}",
        artifact_defs: [
          { id: "drafts", title: "Email drafts", description: "One email for each company.", format: "markdown" },
        ],
      },
    ],
    examples: [
      {
        id: "food_wholesalers",
        name: "Food wholesalers",
        input: {
          icp: "Regional food wholesalers that run their own deliveries",
          offer: "Route planning that cuts delivery miles",
          target_count: 3,
        },
        checks: [
          { artifact: "find.leads", kind: "condition", value: "row_count == 3 && row.website != null" },
          {
            artifact: "draft.drafts",
            kind: "rubric",
            value: "Each company has one short email, which mentions route planning.",
          },
        ],
      },
    ],
  },
  sample: {
    input: {
      icp: "Regional food wholesalers that run their own deliveries",
      offer: "Route planning that cuts delivery miles",
    },
  },
  sampleOutputs: OUTREACH_SAMPLES,
};
