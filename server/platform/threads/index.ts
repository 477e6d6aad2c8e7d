export { inThread, type Thread, withThread } from "./pool.ts";
