import { expect, it } from "vitest";
import { assembleCalls, callPieceSchema } from "./chat-calls.ts";

function piece(labels: object, name?: string, written?: unknown): object {
  return { ...labels, function: { name, arguments: written } };
}

const TWO_CALLS = [
  ["weather", '{"city":"Lyon"}'],
  ["weather", '{"city":"Oslo"}'],
];

it.each<[string, object[], string[][]]>([
  [
    "interleaved by index",
    [
      piece({ index: 0, id: "a" }, "weather", '{"city":'),
      piece({ index: 1, id: "b" }, "weather", '{"city":'),
      piece({ index: 0 }, undefined, '"Lyon"}'),
      piece({ index: 1 }, undefined, '"Oslo"}'),
    ],
    TWO_CALLS,
  ],
  [
    "interleaved by id, with no index",
    [
      piece({ id: "a" }, "weather", '{"city":'),
      piece({ id: "b" }, "weather", '{"city":'),
      piece({ id: "a" }, undefined, '"Lyon"}'),
      piece({ id: "b" }, undefined, '"Oslo"}'),
    ],
    TWO_CALLS,
  ],
  [
    "with neither index nor id",
    [
      piece({}, "weather", '{"city":'),
      piece({}, "", '"Lyon"}'),
      piece({}, "weather", ""),
      piece({}, "", '{"city":"Oslo"}'),
    ],
    TWO_CALLS,
  ],
  [
    "all at index 0",
    [
      piece({ index: 0, id: "a" }, "weather", '{"city":"Lyon"}'),
      piece({ index: 0, id: "b" }, "weather", '{"city":"Oslo"}'),
    ],
    TWO_CALLS,
  ],
  [
    "all with one id",
    [
      piece({ index: 0, id: "a" }, "weather", '{"city":"Lyon"}'),
      piece({ index: 1, id: "a" }, "weather", '{"city":"Oslo"}'),
    ],
    TWO_CALLS,
  ],
  [
    "with arguments as objects",
    [
      piece({ index: 1, id: null }, "weather", { city: "Lyon" }),
      piece({ index: 2, id: null }, "weather", { city: "Oslo" }),
    ],
    TWO_CALLS,
  ],
  [
    "with the name on every piece",
    ['{"city":', '"Lyon"}', ""].map((written) => piece({ index: 0, id: "a" }, "weather", written)),
    TWO_CALLS.slice(0, 1),
  ],
  [
    "with a new id on every piece",
    [piece({ index: 0, id: "a" }, "weather", '{"city":'), piece({ index: 0, id: "b" }, undefined, '"Lyon"}')],
    TWO_CALLS.slice(0, 1),
  ],
  [
    "with the name in two pieces",
    [
      piece({ index: 0, id: "a" }, "wea"),
      piece({ index: 0 }, "ther"),
      piece({ index: 0 }, undefined, '{"city":"Lyon"}'),
    ],
    TWO_CALLS.slice(0, 1),
  ],
  [
    "after an empty object that only holds the arguments' place",
    [piece({ index: 0, id: "a" }, "weather", "{}"), piece({ index: 0 }, undefined, '{"city":"Lyon"}')],
    TWO_CALLS.slice(0, 1),
  ],
  [
    "with no arguments and no labels",
    [piece({}, "time"), piece({}, "date")],
    [
      ["time", ""],
      ["date", ""],
    ],
  ],
])("assembles calls streamed %s, and gives each its own id", (_, pieces, expected) => {
  const calls = assembleCalls(pieces.map((raw) => callPieceSchema.parse(raw)));
  expect(calls.map((call) => [call.name, call.arguments])).toEqual(expected);
  expect(new Set(calls.map(({ id }) => id).filter(Boolean)).size).toBe(expected.length);
});
