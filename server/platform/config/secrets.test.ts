import { expect, test } from "vitest";
import { createSecrets } from "./secrets.ts";

const secrets = createSecrets("one secret");

test.each(["", "sk-報告 🙂"])("%j comes back as it went in, and never encrypts the same way twice", (text) => {
  expect(secrets.decrypt(secrets.encrypt(text))).toBe(text);
  expect(secrets.encrypt(text)).not.toBe(secrets.encrypt(text));
});

test("another secret cannot decrypt it", () => {
  expect(() => createSecrets("another secret").decrypt(secrets.encrypt("text"))).toThrow();
});
