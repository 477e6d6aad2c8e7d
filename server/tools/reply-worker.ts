import { parentPort } from "node:worker_threads";
import { type ReplyJob, runReplyJob } from "./reply-jobs.ts";

parentPort?.on("message", (job: ReplyJob) => parentPort?.postMessage(runReplyJob(job)));
