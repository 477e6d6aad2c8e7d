import { expect, test } from "vitest";
import { publicOrigin, readSettings } from "./settings.ts";

test("a variable that is missing or blank has its default", () => {
  expect(readSettings({ PORT: "", DATABASE_URL: " " })).toMatchObject({
    port: 4400,
    host: "127.0.0.1",
    databaseUrl: undefined,
    rateLimit: 6000,
    concurrency: 64,
    sandbox: "auto",
  });
});

test("0 turns the rate limit off, and a list of hosts may hold spaces", () => {
  const settings = readSettings({ STAGECRAFT_RATE_LIMIT: "0", STAGECRAFT_ALLOW_HOSTS: "localhost:80, [::1]:9000," });
  expect(settings).toMatchObject({ rateLimit: 0, allowHosts: ["localhost:80", "[::1]:9000"] });
});

test.each([
  ["PORT", "eighty"],
  ["PORT", "70000"],
  ["HOST", "http://localhost"],
  ["STAGECRAFT_URL", "stagecraft.example.com"],
  ["STAGECRAFT_URL", "https://example.com/stagecraft"],
  ["DATABASE_URL", "mysql://user:hunter2@localhost/db"],
  ["OPENAI_BASE_URL", "localhost:11434"],
  ["STAGECRAFT_ALLOW_HOSTS", "localhost"],
  ["STAGECRAFT_RATE_LIMIT", "-1"],
  ["STAGECRAFT_CONCURRENCY", "0"],
  ["STAGECRAFT_SANDBOX", "docker"],
])("%s=%s is refused by name", (name, value) => {
  expect(() => readSettings({ [name]: value })).toThrow(new RegExp(`^The setting ${name} must [^\n]+$`));
});

test.each([
  [{ HOST: "0.0.0.0" }, "http://localhost:4400"],
  [{ HOST: "::1", PORT: "81" }, "http://[::1]:81"],
  [{ STAGECRAFT_URL: "https://Apps.example.com/" }, "https://apps.example.com"],
])("with %o the address is %s", (env, origin) => {
  expect(publicOrigin(readSettings(env))).toBe(origin);
});
