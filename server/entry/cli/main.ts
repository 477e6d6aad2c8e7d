#!/usr/bin/env node
import { runCommand } from "./run-command.ts";

// A reader that has had enough, like `head`, is no fault.
process.stdout.on("error", () => undefined);
const code = await runCommand(process.argv.slice(2));
// Exiting would drop what a pipe has not taken yet.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write("", done))));
process.exit(code);
