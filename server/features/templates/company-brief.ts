import type { Template } from "./template.ts";

/** Model-written, like the brief below. The company is made up. */
const FACTS = `topic,fact,source
Business,Supplies chilled and dry food to about 900 cafés and restaurants,https://northgate.example/about
Business,Delivers with its own 40 vans from two depots,https://northgate.example/about
News,Opened its second depot in the autumn,https://northgate.example/news/second-depot
People,Is hiring a transport manager,https://northgate.example/jobs
Competitors,Saltmarsh Produce began next-day delivery in the same region,https://saltmarsh.example/news
`;

const BRIEF = `# Northgate Provisions

A regional food wholesaler that has just doubled its depots.

## What it does

It supplies chilled and dry food to about 900 cafés and restaurants, with its own 40 vans ([source](https://northgate.example/about)).

## Recent news

- It opened a second depot in the autumn ([source](https://northgate.example/news/second-depot)).
- It is hiring a transport manager ([source](https://northgate.example/jobs)).

## Competitors

Saltmarsh Produce now delivers next day in the same region ([source](https://saltmarsh.example/news)).

## Questions to ask

1. How are the rounds divided between the two depots?
2. What will the new transport manager be measured on?
3. Are customers asking for next-day delivery?
`;

export const companyBrief: Template = {
  id: "company-brief",
  document: {
    name: "Company Brief",
    description: "Research a company on the web, then write a one-page brief with its sources.",
    icon: "🏢",
    tags: ["research", "sales"],
    input_schema: [
      { id: "company", label: "Company", type: "text", required: true },
      {
        id: "website",
        label: "Its website",
        type: "text",
        description: "Tells it apart from others of the same name.",
      },
      { id: "purpose", label: "What is the brief for?", type: "text", placeholder: "A first sales call" },
      { id: "include_competitors", label: "Include competitors", type: "boolean", default: true },
    ],
    stages: [
      {
        id: "research",
        name: "Research",
        stage_type: "agent",
        skills: ["web-search", "web-fetch"],
        temperature: 0.2,
        timeout_ms: 600_000,
        goal: [
          "Research the company {{company}}{{#if website}}, whose website is {{website}}{{/if}}.",
          "Search the web and read the best two or three pages. Find what it does, its size, who leads it and its recent news{{#if include_competitors}}, and who competes with it{{/if}}.",
          "Record only facts that you read, each with the address of its page. If you can read nothing, give up and say why.",
        ].join("\n"),
        artifact_defs: [
          {
            id: "facts",
            title: "Facts",
            description: "One row for each fact.",
            format: "csv",
            columns: ["topic", "fact", "source"],
          },
        ],
      },
      {
        id: "write",
        name: "Write the brief",
        stage_type: "agent",
        temperature: 0.3,
        timeout_ms: 600_000,
        goal: [
          "Write a one-page brief on {{company}}{{#if purpose}}, for this purpose: {{purpose}}{{/if}}.",
          "Cover what it does, recent news{{#if include_competitors}}, competitors{{/if}} and three questions to ask. Use only the facts below, and link each to its source.",
          "",
          "{{facts}}",
        ].join("\n"),
        artifact_defs: [{ id: "brief", title: "Brief", format: "markdown" }],
      },
    ],
    examples: [
      {
        id: "mozilla",
        name: "A well-known company",
        input: { company: "Mozilla", website: "https://www.mozilla.org", purpose: "A first sales call" },
        checks: [
          { artifact: "research.facts", kind: "condition", value: 'row_count >= 3 && row.source.includes("http")' },
          { artifact: "write.brief", kind: "contains", value: "Firefox" },
          {
            artifact: "write.brief",
            kind: "rubric",
            value: "It links its facts to their sources, and suggests three questions to ask.",
          },
        ],
      },
    ],
  },
  sample: {
    input: { company: "Northgate Provisions", website: "https://northgate.example", purpose: "A first sales call" },
  },
  sampleOutputs: [
    { stage: "research", artifact: "facts", text: FACTS },
    { stage: "write", artifact: "brief", text: BRIEF },
  ],
};
