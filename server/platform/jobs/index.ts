export {
  BACKUP_JOBS,
  copyQueue,
  createBackupJobs,
  dropRestoredJobs,
  queueBackupJobs,
  restoredJobs,
} from "./backup-jobs.ts";
export { type JobHandler, JobRunner } from "./job-runner.ts";
export { addJob, addJobs, pruneFailedJobs, unlockJobs } from "./queue.ts";
export { jobsLockedBy, queueStatus, taskStatusSchema } from "./queue-status.ts";
export { runSweeps, type Sweep } from "./sweeper.ts";
