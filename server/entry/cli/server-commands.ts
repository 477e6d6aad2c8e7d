import type { Command } from "./command.ts";

/** The commands that read the server's settings and open its database. Each loads only the code that it needs. */
export const SERVER_COMMANDS: Command[] = [
  {
    name: "start",
    arguments: [],
    options: { "no-worker": null },
    summary: "Serve the web app and the API, and run jobs",
    run: async ({ settings, options }) =>
      (await import("./serve.ts")).serve(settings, { web: true, worker: !options["no-worker"] }),
  },
  {
    name: "worker",
    arguments: [],
    options: {},
    summary: "Run jobs only",
    run: async ({ settings }) => (await import("./serve.ts")).serve(settings, { web: false, worker: true }),
  },
  {
    name: "users add",
    arguments: ["EMAIL"],
    options: { role: "admin|member" },
    summary: "Create an account, and print a link that sets its password",
    run: async ({ settings, defer, argument, options: { role = "member" } }) =>
      (await import("./account-commands.ts")).addAccount(settings, defer, argument, role),
  },
  {
    name: "users reset",
    arguments: ["EMAIL"],
    options: {},
    summary: "Print a new link that sets the account's password",
    run: async ({ settings, defer, argument }) =>
      (await import("./account-commands.ts")).resetAccount(settings, defer, argument),
  },
  {
    name: "tokens create",
    arguments: ["EMAIL"],
    options: {},
    summary: "Print a new API token for the account",
    run: async ({ settings, defer, argument }) =>
      (await import("./account-commands.ts")).addToken(settings, defer, argument),
  },
  {
    name: "backup",
    arguments: ["FILE"],
    options: { "with-secret": null },
    summary: "Write the whole workspace to one file, even while it runs",
    run: async ({ settings, defer, argument, options }) =>
      (await import("./maintenance-commands.ts")).backUp(settings, defer, argument, Boolean(options["with-secret"])),
  },
  {
    name: "restore",
    arguments: ["FILE"],
    options: { final: null },
    summary: "Fill an empty workspace from a backup. --final says that the original did no more work after it",
    run: async ({ settings, defer, argument, options }) =>
      (await import("./maintenance-commands.ts")).restore(settings, defer, argument, Boolean(options.final)),
  },
  {
    name: "secret rotate",
    arguments: [],
    options: {},
    summary: "Encrypt every stored key under a new secret: STAGECRAFT_NEW_SECRET, or a generated one",
    run: async ({ settings, defer }) => (await import("./maintenance-commands.ts")).rotate(settings, defer),
  },
];
