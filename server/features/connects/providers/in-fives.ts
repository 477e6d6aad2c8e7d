/** Maps in order, five at a time, which stays under providers' limits on requests side by side. */
export async function inFives<T, R>(items: readonly T[], map: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  for (let start = 0; start < items.length; start += 5) {
    results.push(...(await Promise.all(items.slice(start, start + 5).map(map))));
  }
  return results;
}
