import mime from "mime";

export function mimeOfName(name: string): string {
  return mime.getType(name) ?? "application/octet-stream";
}
