/** Runs `task` at once, and then at most every `ms` while calls keep coming. The last call is never dropped. */
export function throttle(task: () => void, ms: number): () => void {
  let resting = false;
  let due = false;
  return function call(): void {
    due = resting;
    if (resting) return;
    resting = true;
    setTimeout(() => {
      resting = false;
      if (due) call();
    }, ms);
    task();
  };
}
