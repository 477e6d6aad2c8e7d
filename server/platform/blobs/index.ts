export {
  blobChunks,
  fileChunks,
  hashOf,
  isSmallBlob,
  pruneBlobs,
  putBlob,
  putFile,
  readBlob,
  readBlobStarts,
  type StoredBlob,
  streamBlob,
} from "./blobs.ts";
