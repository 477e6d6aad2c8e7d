import { expect, test } from "vitest";
import { choicesFor, commandsIn, isRetyping, withFigures, withoutBuilding } from "./request-wording.ts";

test.each([
  ["Build an App that drafts a reply.", "Draft a reply."],
  ["Please create a simple app which classifies tickets.", "Classify tickets."],
  ["I need an App to polish a memo.", "Polish a memo."],
  ["Make me an App. It polishes a memo.", "It polishes a memo."],
  ["Build a recipe App.", "Recipe"],
  ["Build the App.", ""],
  ["Write an app review.", "Write an app review."],
  ["Write a job application for the role.", "Write a job application for the role."],
  ["Create a slogan for my app.", "Create a slogan for my app."],
])("the work in “%s” is “%s”", (text, work) => expect(withoutBuilding(text)).toBe(work));

test.each([
  ["Build an App that takes a topic and writes a poem of 8 lines.", "Write a poem of 8 lines."],
  ["Make an App for poems, between 8 and 12 lines, on a topic.", "Write a poem. Keep to this: between 8 and 12 lines."],
])("a figure of “%s” comes back", (request, goal) => expect(withFigures("Write a poem.", ["8"], request)).toBe(goal));

test.each([
  ["a size (small, medium, or extra large) and a name", ["Small", "Medium", "Extra large"]],
  ["a size: small or large, and a name", ["Small", "Large"]],
  ["a size, either small or large and a name", ["Small", "Large"]],
  ["a size (e.g. small or large)", undefined],
  ["a size (10 cm or less)", undefined],
  ["a size (width, height)", undefined],
  ["a size, color or name", undefined],
])("the choices in “%s” are %j", (request, choices) => expect(choicesFor("Size", request)).toEqual(choices));

test.each([
  ["Drop the fax and add a phone. Then rename it to Tel.", 3],
  ["Add a dropdown with red, green and blue.", 1],
  ["Also, add a phone.", 1],
  ["Add a step to check the facts and remove errors.", 1],
  ['Call it "Mix and make tea".', 1],
  ["How do I add a field and make it required?", 1],
])("“%s” is %i command(s)", (message, count) => expect(commandsIn(message)).toHaveLength(count));

test.each([
  ["Turn the due day into a date field.", true],
  ["Make a dropdown for the size.", false],
  ["Make the form have a checkbox for gift wrap.", false],
  ["Make the result a table.", false],
])("that “%s” changes a field's type is %s", (command, is) => expect(isRetyping(command)).toBe(is));
