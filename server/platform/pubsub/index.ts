export {
  openPubSub,
  PRESENCE_CHANNEL,
  PUBSUB_APPLICATION,
  type PubSub,
  publish,
  publishAll,
  publishing,
} from "./pubsub.ts";
