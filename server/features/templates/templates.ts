import { cleanASpreadsheet } from "./clean-a-spreadsheet.ts";
import { companyBrief } from "./company-brief.ts";
import { emailTriage } from "./email-triage.ts";
import { giftFinder } from "./gift-finder.ts";
import { invoiceCheck } from "./invoice-check.ts";
import { outreachPipeline } from "./outreach-pipeline.ts";
import { plainEnglishExplainer } from "./plain-english-explainer.ts";
import type { Template } from "./template.ts";
import { ticketReport } from "./ticket-report.ts";

/** In the order that the library shows them. */
export const TEMPLATES: readonly Template[] = [
  cleanASpreadsheet,
  plainEnglishExplainer,
  outreachPipeline,
  emailTriage,
  companyBrief,
  giftFinder,
  invoiceCheck,
  ticketReport,
];

export function findTemplate(id: string): Template | undefined {
  return TEMPLATES.find((template) => template.id === id);
}
