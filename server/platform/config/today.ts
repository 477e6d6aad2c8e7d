/** The calendar date in the workspace's time zone, which is the server's (`TZ`). */
export function today(): string {
  const now = new Date();
  return new Date(now.getTime() - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
