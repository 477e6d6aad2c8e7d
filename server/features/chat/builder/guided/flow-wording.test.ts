import { expect, test } from "vitest";
import { asksForRoute, asksToSendBack, waitIn } from "./flow-wording.ts";

test.each([
  ["Send it back until I approve.", true],
  ["Let the reviewer request changes.", true],
  ["Redraft it until my boss is happy.", true],
  ["Send the result back to me with notes.", false],
  ["Go back to the old title.", false],
  ["Don't send it back for review.", false],
  ["Why does it go back after the review?", false],
])("sending back: %s", (text, expected) => {
  expect(asksToSendBack(text)).toBe(expected);
});

test.each([
  ["Wait three days before the reminder.", 3 * 86_400_000],
  ["Add a 90-minute pause.", 90 * 60_000],
  ["Then wait for an hour.", 3_600_000],
  ["Change the wait to 1.5 weeks.", 1.5 * 604_800_000],
  ["Wait 1 hour and 30 minutes.", undefined],
  ["Wait 10 minutes for the model.", undefined],
  ["Wait 3 days or until they reply.", undefined],
  ["Make the mail say that we wait 3 days.", undefined],
  ["Remove the wait of 3 days.", undefined],
  ["Plan a trip of 3 days with no waits.", undefined],
])("a wait: %s", (text, expected) => {
  expect(waitIn(text)).toBe(expected);
});

test.each([
  ["Add a route: if it is urgent, write an alert, otherwise a digest.", true],
  ["Branch on whether it is a complaint.", true],
  ["If there is no price, write N/A, otherwise give it.", false],
  ["Make the route shorter if it rains.", false],
])("a route: %s", (text, expected) => {
  expect(asksForRoute(text)).toBe(expected);
});
