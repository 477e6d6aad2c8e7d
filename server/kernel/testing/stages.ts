type Keys = Record<string, unknown>;

/** A Node script with one JSON artifact, `out`, which holds the value of `expression`. */
export function script(id: string, expression: string, keys: Keys = {}) {
  return {
    id,
    stage_type: "script",
    script_code: `export default async (ctx) => ({ out: await (async () => (${expression}))() });`,
    artifact_defs: [{ id: "out", format: "json" }],
    ...keys,
  };
}

export function failing(id: string, keys: Keys = {}) {
  return script(id, "(() => { throw new Error('broken on purpose'); })()", keys);
}

/** A script whose `out` is a table with the number column `n`, from 1 to `count`. */
export function numbers(id: string, count: number) {
  return script(id, `Array.from({ length: ${count} }, (_, index) => ({ n: index + 1 }))`, {
    artifact_defs: [{ id: "out", format: "csv", columns: [{ name: "n", type: "number" }] }],
  });
}

export function post(id: string, url: string, keys: Keys = {}) {
  return {
    id,
    stage_type: "tool",
    tool: "http_request",
    arguments: { method: "POST", url, body: "hello" },
    artifact_defs: [{ id: "reply", format: "json" }],
    ...keys,
  };
}

export function agent(id: string, keys: Keys = {}) {
  return {
    id,
    goal: "Write a short note about the weather.",
    artifact_defs: [{ id: "note", format: "markdown" }],
    ...keys,
  };
}

export function review(id: string, keys: Keys = {}) {
  return { id, stage_type: "human", human_message: "Check this.", ...keys };
}

/** The ports of a stage: `takes({ rows: "load.out" })`. A `?` after the source makes a port optional. */
export function takes(ports: Record<string, string> = {}) {
  return {
    artifact_inputs: Object.entries(ports).map(([id, from]) => ({
      id,
      from: from.replace("?", ""),
      optional: from.endsWith("?"),
    })),
  };
}

export function wait(id: string, keys: Keys) {
  return { id, stage_type: "wait", ...keys };
}
