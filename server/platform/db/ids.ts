import { customAlphabet } from "nanoid";

const random = customAlphabet("0123456789abcdefghijklmnopqrstuvwxyz", 22);

/** About 113 random bits, so an id cannot be guessed. */
export function newId(prefix: string): string {
  return `${prefix}_${random()}`;
}
