import { FORM } from "../../../shared/app/stage.ts";
import type { ScopeName } from "../../../shared/app/stage-scope.ts";

export interface ScopePath {
  path: string[];
  name: ScopeName;
}

/** Every name that can be written, each followed by its members. `input.x` is left out, as `x` says the same. */
export function scopePaths(names: readonly ScopeName[], within: readonly string[] = []): ScopePath[] {
  return names.flatMap((name) => {
    if (name.kind === "group" && name.name === FORM) return [];
    const path = [...within, name.name];
    const hasValue = name.kind !== "group" && name.kind !== "stage";
    return [...(hasValue ? [{ path, name }] : []), ...scopePaths(name.members(), path)];
  });
}
