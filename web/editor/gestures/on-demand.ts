import type { layOut } from "../../../shared/app/layout.ts";
import type { applyFix } from "../../../shared/change/gestures/apply-fix.ts";
import type { readClip } from "../../../shared/change/gestures/read-clip.ts";

interface Gestures {
  layOut: typeof layOut;
  readClip: typeof readClip;
  applyFix: typeof applyFix;
}

/** These bring along the layout library and most other gestures, which opening an App has no need of. */
export async function loadGestures(): Promise<Gestures> {
  const [{ layOut }, { readClip }, { applyFix }] = await Promise.all([
    import("../../../shared/app/layout.ts"),
    import("../../../shared/change/gestures/read-clip.ts"),
    import("../../../shared/change/gestures/apply-fix.ts"),
  ]);
  return { layOut, readClip, applyFix };
}
