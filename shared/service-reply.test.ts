import { expect, test } from "vitest";
import { withoutErrorPage } from "./service-reply.ts";

test.each([
  ["<html>\r\n<head><title>502 Bad Gateway</title></head><body>nginx</body>", "a web page that says “502 Bad Gateway”"],
  ["404 <!DOCTYPE html><title>Error</title><pre>Cannot POST /v2</pre>", "404 a web page that says “Cannot POST /v2”"],
  ["<h1>Q&amp;A is <b>down</b></h1><p>Sorry", "a web page that says “Q&A is down”"],
  ['<!doctype html><html lang="en"><script>let cut = "off', "a web page"],
])("the page %j is put in a few words", (page, words) => {
  expect(withoutErrorPage(page)).toBe(words);
});

test.each(["Who are you?", '{"error":"<html> is not allowed"}', "<Error><Code>NoSuchKey</Code></Error>", "a <b"])(
  "%j is no page, and is left as it is",
  (said) => expect(withoutErrorPage(said)).toBe(said),
);
