import { type PageJob, type ReadablePage, readablePage } from "./readable-page.ts";

/** Undefined for a page that the parser gives up on, as one nested too deeply. */
export default function readPage(job: PageJob): ReadablePage | undefined {
  try {
    return readablePage(job);
  } catch {
    return undefined;
  }
}
