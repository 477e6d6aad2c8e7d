import type { Example } from "../../app/example.ts";
import { deriveId } from "../../app/ids.ts";
import { FORM } from "../../app/stage.ts";
import { namingOf } from "../carry-example.ts";
import { type Gesture, mapShared, updateByUid } from "../update.ts";

/** Each gets an id from its name. */
export function addExamples(added: readonly Omit<Example, "id">[]): Gesture {
  return (definition) => {
    const examples = [...definition.examples];
    for (const example of added) {
      const taken = examples.map(({ id }) => id);
      examples.push({ ...example, id: deriveId(example.name ?? "", taken, "example") });
    }
    return { ...definition, examples };
  };
}

export function updateExample(uid: string, changes: Partial<Example>): Gesture {
  return (definition) => ({
    ...definition,
    examples: updateByUid(definition.examples, uid, (example) => ({ ...example, ...changes })),
  });
}

export function removeExample(uid: string): Gesture {
  return (definition) => ({ ...definition, examples: definition.examples.filter((example) => example.uid !== uid) });
}

/** The answers to a field that a gesture removes go with it, and so do the checks on an artifact, as its edges do. */
export function pruningExamples(gesture: Gesture): Gesture {
  return (before) => {
    const after = gesture(before);
    if (after === before || after.examples.length === 0) return after;
    const left = new Set(namingOf(after).map(([name]) => name));
    const gone = new Set(namingOf(before).flatMap(([name]) => (left.has(name) ? [] : [name])));
    if (gone.size === 0) return after;
    const examples = mapShared(after.examples, (example) => ({
      ...example,
      input: Object.fromEntries(Object.entries(example.input).filter(([id]) => !gone.has(`${FORM}.${id}`))),
      checks: example.checks.filter(({ artifact }) => !gone.has(artifact)),
    }));
    return { ...after, examples };
  };
}
