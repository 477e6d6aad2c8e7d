import type { Outputs } from "../api/trpc.ts";
import { foldText } from "../ui/search-input.tsx";

export type ListedApp = Outputs["apps"]["list"]["items"][number];

interface Searchable {
  name: string;
  description?: string | null;
  tags: string[];
}

/** Every word must be somewhere in the name, description or tags. Case and accents do not count. */
export function matches(app: Searchable, query: string): boolean {
  const text = foldText([app.name, app.description, ...app.tags].join(" "));
  return foldText(query)
    .split(/\s+/)
    .every((word) => text.includes(word));
}
