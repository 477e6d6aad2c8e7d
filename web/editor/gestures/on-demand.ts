import type { layOut } from "../../../shared/app/layout.ts";
import type { readClip } from "../../../shared/change/gestures/read-clip.ts";

/** Both bring the layout library along, which opening an App has no need of. */
export async function loadArranging(): Promise<{ layOut: typeof layOut; readClip: typeof readClip }> {
  const [{ layOut }, { readClip }] = await Promise.all([
    import("../../../shared/app/layout.ts"),
    import("../../../shared/change/gestures/read-clip.ts"),
  ]);
  return { layOut, readClip };
}
