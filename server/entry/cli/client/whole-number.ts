import { z } from "zod";

/** An option that counts from 1, and may be left out. */
export function wholeNumber(flag: string): z.ZodType<number | undefined> {
  return z
    .string()
    .regex(/^[1-9]\d{0,8}$/, `--${flag} must be a whole number, from 1.`)
    .transform(Number)
    .optional();
}
