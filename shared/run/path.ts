/** Names a piece of a run's work: a stage, as in `send`, or one of its items, as in `send#17`. */
export type Path = string;

/** The `item` of what is about a stage as a whole. */
export const WHOLE_STAGE = -1;

export function pathOf(stageId: string, item: number = WHOLE_STAGE): Path {
  return item === WHOLE_STAGE ? stageId : `${stageId}#${item}`;
}

export function parsePath(path: Path): { stageId: string; item: number } {
  const [, stageId = path, item] = /^(.*)#(\d+)$/.exec(path) ?? [];
  return { stageId, item: item === undefined ? WHOLE_STAGE : Number(item) };
}
