/** Input past one of these is refused before any work is done on it. */
export const LIMITS = {
  fileBytes: 100 * 1024 * 1024,
  filesInAField: 2000,
  /** All the files of one field, unpacked. */
  fieldBytes: 200 * 1024 * 1024,
  /** So many full pages of text are read within a thread's deadline. */
  pdfPages: 2000,
  /** Of one PDF, since each goes to the model as a picture. */
  scannedPages: 250,
  /** With more than this, scanned pages are transcribed first. */
  picturesInARequest: 20,
  batchSize: 1000,
  tableRows: 1_000_000,
  stages: 500,
  fields: 500,
  examples: 200,
  checksInAnExample: 50,
  appName: 200,
  exampleName: 200,
  portsInAStage: 1000,
  artifactsInAStage: 100,
  sourcesOfAPort: 100,
  routesInAStage: 100,
  appsOfAnAgent: 50,
  tablesOfAStage: 50,
  /** Of the results that one call of an App hands to an agent. */
  appResultBytes: 25 * 1024 * 1024,
  rounds: 1000,
  /** Of loops and groups within one another. */
  nesting: 5,
  waitDays: 730,
  callbackBytes: 1024 * 1024,
  definitionBytes: 5 * 1024 * 1024,
  definitionDepth: 64,
  /** Of a JSON artifact. A few times this could not be written. */
  jsonDepth: 1000,
  requestDepth: 256,
  /** Of the answer to a JSON field, which a request holds a few levels down. */
  answerDepth: 200,
  /** The members of all the lists and objects in one request. */
  requestValues: 100_000,
  definitionTags: 20_000,
  templateCharacters: 200_000,
  conditionCharacters: 4000,
  /** Of one template's `{{#each}}` loops: their turns, and the tags and calls in them. */
  loopSteps: 1_000_000,
  /** What the loops and functions of one template write, and what one function makes. */
  madeCharacters: 20_000_000,
  proposalNote: 2000,
} as const;

export const FILE_TOO_LARGE = `The file is larger than ${LIMITS.fileBytes / 1024 / 1024} MB, which is the limit. Split it into parts.`;

export const TOO_MANY_FILES = `There are more than ${LIMITS.filesInAField.toLocaleString("en")} files, which is the limit. Split them between runs.`;

export const FILES_TOO_LARGE = `The files come to more than ${LIMITS.fieldBytes / 1024 / 1024} MB, which is the limit. Split them between runs.`;

/** What one visitor of a public link may spend in a day. */
export function visitorDollars(link: { cost_per_day_usd: number; visitor_cost_percent: number }): number {
  return (link.cost_per_day_usd * link.visitor_cost_percent) / 100;
}
