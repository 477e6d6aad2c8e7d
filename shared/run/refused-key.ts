/** The key or sign-in that a service answered 401 to. */
export type RefusedKey =
  /** The runner's own, by its provider's name. */
  | { kind: "connect"; name: string }
  /** A shared connect's, by its name. */
  | { kind: "shared"; name: string }
  /** The runner's own sign-in at a skill's MCP server, or the secrets saved with a skill. By the skill's id. */
  | { kind: "sign_in" | "skill"; name: string }
  /** The workspace's, by the name of the search service or the model provider. */
  | { kind: "search" | "model"; name: string };

const REMEDIES: Record<RefusedKey["kind"], [before: string, after: string]> = {
  connect: ["Your key or sign-in for “", "” was refused. Replace it in Settings → Connects, then retry."],
  shared: ["The key of the shared connect “", "” was refused. An admin can replace it in Settings → Connects."],
  sign_in: ["Your sign-in for the skill “", "” was refused. Authorize it in Settings → Skills, then retry."],
  skill: ["The skill “", "” needs a valid key, which is entered in Settings → Skills."],
  search: ["The workspace’s key for “", "” was refused. An admin can replace it in Settings → Skills."],
  model: ["The workspace’s key for “", "” was refused. An admin can replace it in Settings → Models."],
};
const KINDS = ["connect", "shared", "sign_in", "skill", "search", "model"] as const;

/** What the service said, and then whose key it was. */
export function withRemedy(message: string, { kind, name }: RefusedKey): string {
  const [before, after] = REMEDIES[kind];
  return `${message}\n${before}${name}${after}`;
}

/** A message ends with its remedy, also once a loop or a parent run has put its own words in front. */
export function refusedKeyIn(message: string): (RefusedKey & { said: string }) | undefined {
  const end = message.lastIndexOf("\n");
  const remedy = message.slice(end + 1);
  const kind = KINDS.find((each) => remedy.startsWith(REMEDIES[each][0]) && remedy.endsWith(REMEDIES[each][1]));
  if (!kind || end < 0) return undefined;
  const [before, after] = REMEDIES[kind];
  return { kind, name: remedy.slice(before.length, -after.length), said: message.slice(0, end) };
}
