import type { ClientCommand } from "../command.ts";

/** Each is loaded when it is chosen. APP is an App's id or its name. */
export const CLIENT_COMMANDS: ClientCommand[] = [
  {
    name: "validate",
    arguments: ["FILE"],
    options: {},
    summary: "Check a definition, without a server",
    run: async (file) => (await import("./app-file.ts")).validateFile(file),
  },
  {
    name: "pull",
    arguments: ["APP"],
    options: { out: "FILE", plain: null, children: null },
    summary: "Print an App's definition, or write it to a file",
    run: async (app, options) => (await import("./app-file.ts")).pullApp(app, options),
  },
  {
    name: "push",
    arguments: ["FILE"],
    options: { app: "APP", new: null, force: null, summary: "TEXT" },
    summary: "Save a definition as a new version of its App, or as a new App, and print the App's id",
    run: async (file, options) => (await import("./app-file.ts")).pushFile(file, options),
  },
  {
    name: "import",
    arguments: ["FILE"],
    options: { replace: "OLD=NEW…", variable: "NAME=VALUE…", force: null },
    summary: "Make a new App of an exported file, with its child Apps, and print its id",
    run: async (file, options) => (await import("./import-file.ts")).importFile(file, options),
  },
  {
    name: "run",
    arguments: ["APP"],
    options: {
      input: "FIELD=VALUE…",
      file: "FIELD=PATH…",
      inputs: "FILE",
      out: "FOLDER",
      version: "N",
      "dry-run": null,
      "wait-at-gates": null,
      json: null,
    },
    summary: "Run an App, and write its artifacts to a folder",
    run: async (app, options) => (await import("./run-app.ts")).runApp(app, options),
  },
  {
    name: "check",
    arguments: ["APP"],
    options: { version: "N", repeats: "N", json: null },
    summary: "Run an App's examples, and fail if a check does",
    run: async (app, options) => (await import("./check-app.ts")).checkApp(app, options),
  },
  {
    name: "live",
    arguments: ["APP"],
    options: { version: "N", latest: null, back: null, follow: null, force: null },
    summary: "Say which version of an App is live, or change that",
    run: async (app, options) => (await import("./go-live.ts")).goLive(app, options),
  },
];
