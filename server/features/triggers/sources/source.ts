import type { Json } from "../../../../shared/json.ts";
import type { Actor, Services } from "../../../platform/rpc/index.ts";

export interface EventFile {
  name: string;
  mime: string;
  size: number;
  /** The name that a form sent it under. */
  field?: string;
  bytes(): Uint8Array | AsyncIterable<Uint8Array>;
}

export interface EventContent {
  /** What `event` stands for. With `files` it is an object, and gets a description of each under that name. */
  event: Json;
  files?: EventFile[];
  /** A few words for the log, such as a subject. */
  title: string;
  /** Why it is logged as filtered out whatever the trigger's condition is, as an automatic reply is. */
  ignored?: string;
  /** Why it is logged as refused, as one past a limit is. */
  refused?: string;
}

export interface Item {
  /** The same whenever this source lists it, and no other item's. Of any length. */
  key: string;
  /** Called only for an item that is new, or wanted as a sample. Undefined for one that has gone meanwhile. */
  load(): Promise<EventContent | undefined> | EventContent;
}

/** One look at a source. Several of one trigger may be under way at once, and any may be cut off by a crash. */
export interface Look<Config> {
  services: Services;
  owner: Actor;
  appId: string;
  config: Config;
  /**
   * `new` starts a run for each unseen item, and is also a backfill's first look. `baseline` marks every item as seen
   * and loads none. `sample` loads only the last item of the first `take`, and remembers nothing.
   */
  purpose: "new" | "baseline" | "sample";
  /** The last that was given to `take`. Null at a first look, and for a sample. */
  cursor: Json;
  signal: AbortSignal;
  /** Those of `keys` that no earlier look has seen. */
  unseen(keys: string[]): Promise<Set<string>>;
  /**
   * Hands items over, oldest first. Those that were seen before are passed over. `cursor` is stored only once they all
   * are, so what a crash cuts off is listed again.
   */
  take(items: Item[], cursor?: Json): Promise<void>;
}

/** A kind of trigger that is looked at from time to time. A `Refusal` is how it tells its owner what is wrong. */
export interface Source<Config> {
  /** Refuses, by a path such as `config.url`, what cannot work. It is called on saving, and reaches nothing outside. */
  check(services: Services, owner: Actor, config: Config): Promise<void> | void;
  /** What it reads that is its owner's own, in the words in which they are asked to let someone else's App have it. */
  reads?(services: Services, owner: Actor, config: Config): Promise<string | undefined> | string;
  /** The account that it reads as, where another might be shown other items and its cursor would not tell. */
  account?(services: Services, owner: Actor, config: Config): Promise<string | undefined>;
  /** The part of the settings that says which items are listed and what their keys mean. A change makes the next look a first. */
  identity(config: Config): Json;
  look(look: Look<Config>): Promise<void>;
}
