export { FEATURES, openServices } from "./features.ts";
export { type HttpServer, startHttpServer } from "./http-server.ts";
