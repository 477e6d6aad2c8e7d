export { bytesToText, languagesIn, mendWestern } from "./bytes-to-text.ts";
export { chartImage } from "./chart/chart-image.ts";
export { checkJson, schemaFault } from "./check-json.ts";
export { type Content, describeText, encodeContent, isStored, loadedSize, type StoredContent } from "./content.ts";
export {
  cleanFileName,
  cleanMime,
  distinctNames,
  fromToolFile,
  mimeOfName,
  type NamedBytes,
  toToolFile,
} from "./named-file.ts";
export { conform, contentFromText, contentFromValue } from "./parse-content.ts";
export { imageMime } from "./reading/file-kind.ts";
export {
  contentFromToolFile,
  isLabelledText,
  previewFile,
  readOffThread,
  readPacked,
  storeFile,
} from "./reading/read-off-thread.ts";
export type { FileTable } from "./reading/read-table-file.ts";
export {
  asPicture,
  besideScannedPages,
  markScannedPages,
  pageRanges,
  replaceScannedPages,
  type ScannedPage,
  scannedPagesIn,
} from "./scanned-pages.ts";
export { DOWNLOAD_CONFIG, sendDownload, sendPage } from "./send-download.ts";
export { type ContentValue, canEmbed, contentToText, contentToValue, embedPictures } from "./show-content.ts";
export { contentFromBytes, loadContent, prepareContent, storeContent, storeText } from "./store-content.ts";
export { damagedZip, listZip, type PackedFile } from "./zip.ts";
