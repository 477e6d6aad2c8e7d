type Close = () => unknown;

/** Registers what must be closed. Node 20 has no AsyncDisposableStack. */
export type Defer = (close: Close) => void;

/** Builds something from parts. They are closed last first, by the result's `close` or when building fails. */
export async function assemble<T extends object>(
  build: (defer: Defer) => Promise<T>,
): Promise<T & { close(): Promise<void> }> {
  const closers: Close[] = [];

  async function close(): Promise<void> {
    const last = closers.pop();
    if (!last) return;
    try {
      await last();
    } finally {
      await close();
    }
  }

  try {
    return { ...(await build((closer) => closers.push(closer))), close };
  } catch (error) {
    await close();
    throw error;
  }
}

/** Does `work`, then closes the parts that it opened. */
export async function withParts(work: (defer: Defer) => Promise<void>): Promise<void> {
  const done = await assemble(async (defer) => ({ result: await work(defer) }));
  await done.close();
}
