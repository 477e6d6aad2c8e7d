import type { ToolDescription } from "../../app/capabilities.ts";
import { error, type Finding } from "../../app/checks/finding.ts";
import { didYouMean, nearestName } from "../../app/nearest-name.ts";
import { propertiesOf, stringsIn, typeOfValue, typesFit, typesOf } from "../../app/schema-fit.ts";
import { isRecord, type Json, type JsonObject } from "../../json.ts";
import { soleReference } from "../../language/template.ts";

/** Checks what can be known before templates are filled in. The run checks the finished arguments in full. */
export function* argumentFindings(name: string, tool: ToolDescription, given: JsonObject): Iterable<Finding> {
  const parameters = propertiesOf(tool.parameters);
  for (const key of stringsIn(tool.parameters.required)) {
    if (!Object.hasOwn(given, key) || given[key] === "") {
      yield error(
        "missing_argument",
        ["arguments", key],
        `${name} needs the argument \`${key}\` to call \`${tool.name}\`.`,
      );
    }
  }
  for (const [key, value] of Object.entries(given)) {
    const parameter = parameters.get(key);
    const expected = isRecord(parameter) && value !== "" ? expectation(parameter, value) : undefined;
    if (expected) {
      yield error("bad_argument", ["arguments", key], `The argument \`${key}\` of ${name} must be ${expected}.`);
    } else if (parameter === undefined && parameters.size > 0 && !tool.parameters.additionalProperties) {
      const hint = didYouMean(nearestName(key, parameters.keys()));
      yield error("unknown_argument", ["arguments", key], `\`${tool.name}\` takes no argument \`${key}\`.${hint}`);
    }
  }
}

function expectation(parameter: Record<string, unknown>, value: Json): string | undefined {
  if (typeof value === "string" && soleReference(value)) return undefined;
  const isTemplate = typeof value === "string" && value.includes("{{");
  if (Array.isArray(parameter.enum) && !isTemplate && !parameter.enum.includes(value)) {
    return `one of: ${parameter.enum.join(", ")}`;
  }
  const types = typesOf(parameter);
  return typesFit([typeOfValue(value)], types) ? undefined : `of the type ${types.join(" or ")}`;
}
