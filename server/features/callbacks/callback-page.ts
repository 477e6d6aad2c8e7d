import { existsSync, readdirSync } from "node:fs";
import { distPath } from "../../platform/config/index.ts";
import type { Refusal } from "../../platform/rpc/index.ts";

// For whoever follows a callback's address from an email. They have no account, and the page needs no script.

/** Its form has no fields and no action, so it posts to the link itself, whose query is then the event. */
export function askingPage(names: { app: string; wait: string }, query: [string, string][]): string {
  const subject = `<p><b>${escaped(names.app)}</b> is waiting at the step <b>${escaped(names.wait)}</b>.</p>`;
  const rows = query.map(([name, value]) => `<dt>${escaped(name)}</dt><dd>${escaped(value)}</dd>`).join("");
  const form = `<form method="post"><button>${rows ? "Send" : "Confirm"}</button></form>`;
  return rows
    ? page("Send this answer?", `${subject}<p>You can answer only once.</p><dl>${rows}</dl>${form}`)
    : page("Confirm to go on", `${subject}<p>Confirming lets it go on. This link works only once.</p>${form}`);
}

export function sentPage(): string {
  return page("Thank you", "<p>Your answer has been received. You can close this page.</p>");
}

export function refusedPage({ code, message }: Refusal): string {
  if (code === "conflict")
    return page("This link is no longer open", "<p>It has been used already, or the time to answer has passed.</p>");
  return page(code === "not_found" ? "This link does not work" : "Nothing was sent", `<p>${escaped(message)}</p>`);
}

/** The web app's own font, whose file's name changes with its content. */
function fontFace(): string {
  const assets = distPath("web/assets");
  const file =
    existsSync(assets) && readdirSync(assets).find((name) => /^inter-latin-wght-normal-.*\.woff2$/.test(name));
  return file
    ? `@font-face { font-family: Inter; font-weight: 100 900; font-display: swap; src: url(/assets/${file}) }`
    : "";
}

/** The colours and sizes are those of web/ui/theme.css. */
const STYLE = `
  ${fontFace()}
  :root { color-scheme: light dark; font: 14px/1.45 Inter, system-ui, sans-serif }
  body { margin: 0; padding: 18vh 16px 16px; color: light-dark(#1c1917, #f3f1ef); background: light-dark(#f7f6f4, #151312) }
  main { max-width: 360px; margin: auto; padding: 28px; border-radius: 12px; overflow-wrap: anywhere;
    border: 1px solid light-dark(#e7e5e4, #332f2c); background: light-dark(#ffffff, #1c1a18) }
  img { display: block; margin-bottom: 16px }
  b { font-weight: 600; color: light-dark(#1c1917, #f3f1ef); unicode-bidi: isolate }
  p + p { margin-top: 8px }
  h1 { margin: 0 0 4px; font-size: 20px; font-weight: 600 }
  p, dt { margin: 0; color: light-dark(#6b645e, #aba49d) }
  dl { margin: 20px 0 0; padding: 4px 16px 14px; border-radius: 8px; background: light-dark(#f7f6f4, #151312) }
  dt { margin-top: 10px; font-size: 13px }
  dd { margin: 0; font-weight: 500; white-space: pre-wrap }
  button { width: 100%; margin-top: 20px; padding: 8px; border: 0; border-radius: 7px; font: inherit; font-weight: 500;
    color: light-dark(#ffffff, #1c1917); background: light-dark(#1c1917, #f3f1ef); cursor: pointer; outline-offset: 2px }
`;

function page(title: string, body: string): string {
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="robots" content="noindex">
<link rel="icon" href="/favicon.svg" type="image/svg+xml">
<title>${title}</title>
<style>${STYLE}</style>
</head>
<body><main><img src="/favicon.svg" alt="Stagecraft" width="34" height="34"><h1>${title}</h1>${body}</main></body>
</html>`;
}

function escaped(text: string): string {
  return text.replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
