import { pino } from "pino";
import { z } from "zod";
import { createSandbox } from "../sandbox.ts";
import { scriptRequest } from "./script-request.ts";

// A server to be killed. It prints once its script is in an endless loop.
const backend = z.enum(["bubblewrap", "unshare", "quickjs"]).parse(process.argv[2]);
const sandbox = await createSandbox({ backend, log: pino({ level: "silent" }) });
const code = "export default () => { console.log('looping'); for (;;); };";
await sandbox.session().run(scriptRequest("node", code, { print: console.log }), "");
