import type { SampleOutput } from "./template.ts";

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

export const OUTREACH_SAMPLES: SampleOutput[] = [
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
