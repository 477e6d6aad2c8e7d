import type { Feature } from "../../platform/rpc/index.ts";
import { registerFileRoutes } from "./file-routes.ts";
import { filesRouter } from "./files-router.ts";

export { registerUploadRoute, UPLOAD_RULE } from "./file-routes.ts";
export { previewUpload, type UploadPreview, uploadPreviewSchema } from "./files-router.ts";
export { readFolderTexts } from "./read-texts.ts";
export { packFiles, storeUpload, storeUploads } from "./store-uploads.ts";
export {
  copyUploads,
  correctUpload,
  createUpload,
  deleteUploads,
  findUpload,
  findUploads,
  markUsed,
  moveUploads,
  moveVisitorUploads,
  NO_SUCH_UPLOAD,
  pruneUploads,
  requireUpload,
  type Upload,
  uploadStored,
  withOwnFiles,
} from "./uploads.ts";

export const filesFeature = {
  topic: "Files and artifacts",
  routers: { files: filesRouter },
  routes: registerFileRoutes,
} satisfies Feature;
