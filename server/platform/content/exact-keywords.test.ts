import { expect, test } from "vitest";
import { parseJsonText } from "../../../shared/json.ts";
import { compileSchema } from "./json-schema.ts";

const [ID, NEXT] = ["8412630095517730451", "8412630095517730452"];

function faults(schema: string, value: string): string[] {
  return compileSchema(parseJsonText(schema))(parseJsonText(value)).map(({ message }) => message);
}

test.each([
  ['{"type":"integer"}', ID],
  ['{"type":"integer"}', "1e400"],
  ['{"items":{"type":"number","minimum":1,"maximum":9223372036854775807}}', `[${ID},1]`],
  ['{"uniqueItems":true}', `[{"id":${ID}},{"id":${NEXT}}]`],
  [`{"properties":{"a":{"$ref":"#/$defs/id"}},"$defs":{"id":{"enum":[${ID}]}}}`, `{"a":${ID}}`],
  ['{"multipleOf":0.01}', "0.07"],
  ['{"maxLength":9223372036854775807}', '"a"'],
])("%s takes %s", (schema, value) => expect(faults(schema, value)).toEqual([]));

test.each([
  ['{"type":"integer"}', `${ID}.5`, `The value must be integer, got ${ID}.5.`],
  ['{"type":"object"}', ID, `The value must be object, got ${ID}.`],
  [`{"items":{"maximum":${ID}}}`, `[${ID},${NEXT}]`, `[1] must be <= ${ID}, got ${NEXT}.`],
  [`{"const":${ID}}`, NEXT, `The value must be ${ID}, got ${NEXT}.`],
  [`{"enum":[{"id":${ID}}]}`, `{"id":${NEXT}}`, `The value must be one of [{"id":${ID}}], got an object.`],
  ['{"multipleOf":2}', ID, `The value must be multiple of 2, got ${ID}.`],
  ['{"uniqueItems":true}', `[${ID},${ID}.0]`, "The value may not have duplicate items, but [0] and [1] are the same."],
])("%s refuses %s", (schema, value, fault) => expect(faults(schema, value)).toEqual([fault]));
