export { runReplyJob as default } from "./reply-jobs.ts";
