export { parseFeed as default } from "./parse-feed.ts";
