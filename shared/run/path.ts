/**
 * Names a piece of a run's work: a stage, as in `send`, or one of its items, as in `send#17`. A frame is named as a
 * stage is, and its items are its iterations. So `review.repeat#2/draft` is the stage `draft` in the second round of
 * the loop that ends at `review`, and `fetch.each#17/send` is `send` for one item of the group that starts at `fetch`.
 */
export type Path = string;

/** The `item` of what is about a stage as a whole. */
export const WHOLE_STAGE = -1;

/** The path of the run itself, which is the iteration of every stage that is in no frame. */
export const WHOLE_RUN = "";

export function pathOf(stagePath: Path, item: number = WHOLE_STAGE): Path {
  return item === WHOLE_STAGE ? stagePath : `${stagePath}#${item}`;
}

export function parsePath(path: Path): { stagePath: Path; item: number } {
  const at = path.lastIndexOf("#");
  if (at <= path.lastIndexOf("/")) return { stagePath: path, item: WHOLE_STAGE };
  return { stagePath: path.slice(0, at), item: Number(path.slice(at + 1)) };
}

/** The path of a stage or a frame within an iteration. */
export function pathIn(iteration: Path | undefined, id: string): Path {
  return iteration ? `${iteration}/${id}` : id;
}

/** The iteration that a stage's or a frame's path lies in, and its id. */
export function splitPath(path: Path): { iteration: Path; id: string } {
  const at = path.lastIndexOf("/");
  return { iteration: at < 0 ? WHOLE_RUN : path.slice(0, at), id: path.slice(at + 1) };
}

/** One round or item of a frame. Rounds count from 1, and items from 0. */
export interface IterationStep {
  frameId: string;
  number: number;
  isRound: boolean;
  path: Path;
}

/** The iterations on the way to this one, the outermost first. */
export function stepsTo(iteration: Path | undefined): IterationStep[] {
  const parts = iteration ? iteration.split("/") : [];
  return parts.map((part, index) => {
    const { stagePath: frameId, item: number } = parsePath(part);
    return { frameId, number, isRound: frameId.endsWith(".repeat"), path: parts.slice(0, index + 1).join("/") };
  });
}

export function isInGroup(iteration: Path | undefined): boolean {
  return stepsTo(iteration).some(({ isRound }) => !isRound);
}

/** Whether a path is that of a stage in the run itself, and not of a frame or of a part in an iteration. */
export function isStageId(path: Path): boolean {
  return !isFrameId(path);
}

export function isFrameId(id: string): boolean {
  return id.includes(".");
}

/** Whether a path is that of this stage or frame, of one of its items, or of anything within those. */
export function isUnder(path: Path, stagePath: Path): boolean {
  return (
    path.startsWith(stagePath) && (path.length === stagePath.length || "#/".includes(path.charAt(stagePath.length)))
  );
}

/** Where something is, as the API gives it. */
export interface Place {
  stage_id: string;
  iteration?: Path;
  round?: number;
}

export function placeOf(stagePath: Path): Place {
  const { iteration, id } = splitPath(stagePath);
  if (!iteration) return { stage_id: id };
  return { stage_id: id, iteration, round: stepsTo(iteration).findLast(({ isRound }) => isRound)?.number };
}

/** A stage's own item or else, in a group, the item that is going through it. */
export function itemAt(stagePath: Path, item: number): number | null {
  if (item !== WHOLE_STAGE) return item;
  return stepsTo(splitPath(stagePath).iteration).findLast(({ isRound }) => !isRound)?.number ?? null;
}
