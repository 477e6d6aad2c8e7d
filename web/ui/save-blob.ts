/** Long enough for any browser to have begun saving. */
const KEEP_BLOB_MS = 60_000;

export function saveAs(href: string, name: string): void {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

export function saveBlob(blob: Blob, name: string): void {
  const href = URL.createObjectURL(blob);
  saveAs(href, name);
  setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MS);
}
