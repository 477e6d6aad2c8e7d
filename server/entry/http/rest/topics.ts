/** How the reference is divided, in its order. The last pattern that a path matches gives its topic. */
const PATTERNS: [topic: string, path: RegExp][] = [
  ["Apps", /^\/api\/(apps|app\.schema\.json)/],
  ["Runs", /^\/api\/(app-executions|apps\/:\w+\/(run|stats|last-input)$)/],
  ["Gates", /^\/api\/app-executions\/.*gates/],
  ["Files and artifacts", /^\/api\/(files|artifact|app-executions\/:id\/artifacts)/],
  ["Versions", /^\/api\/apps\/:\w+\/(versions|diff|rollback)/],
  ["Drafts and pins", /^\/api\/(apps\/:\w+\/(draft|pins)|.*\/pin$)/],
  ["Checks", /^\/api\/(check-runs|examples|.*\/(checks|example))/],
  ["Schedules", /schedule/],
  ["Webhooks", /^\/api\/(apps\/:\w+\/)?(webhook|incoming|hooks)/],
  ["Chat", /^\/api\/chats/],
  ["Forks and templates", /^\/api\/(forks|proposals|templates|apps\/:\w+\/(fork|pull|upstream|proposals|publish))/],
  ["Links", /^\/api\/(shares|public|apps\/:\w+\/public-link)/],
  ["Skills", /^\/api\/(skill|capabilities)/],
  ["Connects", /^\/api\/(connect|consents|apps\/:\w+\/connects)/],
  ["Models", /^\/api\/models/],
  ["Account and tokens", /^\/api\/(session|account|tokens|notices|mail\/preferences)/],
  ["Team", /^\/api\/(members|invitations|password-links|audit-log|single-sign-on|.*oidc)/],
  ["MCP", /^\/mcp/],
];
const OTHER = "Workspace";

export const TOPICS = [...PATTERNS.map(([topic]) => topic), OTHER];

export function topicOf(path: string): string {
  return PATTERNS.findLast(([, pattern]) => pattern.test(path))?.[0] ?? OTHER;
}
