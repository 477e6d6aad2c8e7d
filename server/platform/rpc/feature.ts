import type { AnyTRPCRouter } from "@trpc/server";
import type { FastifyInstance } from "fastify";
import type { Server } from "socket.io";
import type { JobHandler, Sweep } from "../jobs/index.ts";
import type { CreateContext, Platform, Services } from "./context.ts";
import type { TokenRule } from "./token-rules.ts";

/** What a process does. */
export interface Roles {
  web: boolean;
  worker: boolean;
}

export interface WorkerServices extends Services {
  /** Where links in emails and deliveries point. */
  origin: string;
}

/**
 * What a feature adds to the server. A module that tells features of something declares its hook here too, by merging
 * into this interface, and calls it on each of `services.features`.
 */
export interface Feature {
  /** Opens what it adds to `Services`. What it hands to `defer` is closed when the process stops. */
  services?(platform: Platform, defer: (close: () => unknown) => void): Promise<Partial<Services>>;
  /** Once all services are open, and before the process takes requests or jobs. */
  start?(services: Services, roles: Roles): Promise<void>;
  /** The heading that its routes have in the API reference. By default, Workspace. */
  topic?: string;
  /** Other headings, for those of its routes whose path matches. */
  otherTopics?: Record<string, RegExp>;
  /** By the name that tRPC clients call them under. */
  routers?: Record<string, AnyTRPCRouter>;
  /** Uploads, downloads, streams and redirects. Every other route is a procedure. */
  routes?(api: FastifyInstance, services: Services, contextFor: CreateContext): void | Promise<void>;
  sockets?(io: Server, services: Services): void;
  /** By namespace for connecting, like `/runs`, and with its name for an event, like `/runs watch`. */
  socketRules?: Record<string, TokenRule>;
  /** By the name that they are queued under. */
  jobs?(services: WorkerServices): Record<string, JobHandler>;
  sweeps?(services: WorkerServices): Sweep[];
}
