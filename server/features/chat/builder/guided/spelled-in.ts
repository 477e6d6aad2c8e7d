/** `name` as `text` spells it, if it stands there as whole words. */
export function spelledIn(text: string, name: string): string | undefined {
  const parts = name.split(/[\s_]+/).filter(Boolean);
  if (parts.length === 0) return undefined;
  const pattern = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")).join("[ _]");
  return new RegExp(`(?<![\\p{sc=Latin}\\p{N}])${pattern}(?![\\p{sc=Latin}\\p{N}])`, "iu").exec(text)?.[0];
}
