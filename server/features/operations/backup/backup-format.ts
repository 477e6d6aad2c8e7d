import { z } from "zod";

/**
 * A backup is gzipped text: the header as a line of JSON, then sections. A section is a line of JSON, rows in the text
 * format of Postgres's COPY, and the line `\.`, which that format never writes. The last section is the job queue.
 */
export const FORMAT = 1;

/** Every later format must keep these two keys, so that this release can tell that it is too old. */
export const markSchema = z.object({ stagecraft_backup: z.int(), release: z.string() });

export const headerSchema = markSchema.extend({
  made_at: z.iso.datetime(),
  migrations: z.array(z.string()),
  secret_fingerprint: z.string(),
  secret: z.string().optional(),
});

export type Header = z.output<typeof headerSchema>;

export const sectionSchema = z.object({ table: z.string(), columns: z.array(z.string()) });

export type Section = z.output<typeof sectionSchema>;

export const END_OF_ROWS = "\\.\n";
