import { deepStrictEqual, ok } from "node:assert";
import type { RunEvent } from "../../../shared/run/events.ts";
import type { Effect, Run } from "../../../shared/run/run.ts";
import type { ApiClient } from "../../entry/http/testing/api-client.ts";

type Keys = Record<string, unknown>;

const WAIT = "?wait=50";

/** One person who saves and runs Apps over REST. Any refusal fails the test, with its message. */
export class Runner {
  readonly client: ApiClient;

  constructor(client: ApiClient) {
    this.client = client;
  }

  async call(method: string, path: string, body?: unknown) {
    const reply = await this.client.rest(method, path, body);
    ok(reply.status < 300, `${method} ${path} answered ${reply.status}: ${JSON.stringify(reply.body)}`);
    return reply.body;
  }

  async save(stages: Keys[], keys: Keys = {}): Promise<string> {
    return (await this.call("POST", "/api/apps", { name: "Test App", stages, ...keys })).id;
  }

  async update(appId: string, stages: Keys[], keys: Keys = {}): Promise<void> {
    await this.call("PUT", `/api/apps/${appId}`, { name: "Test App", stages, ...keys });
  }

  start(appId: string, request: Keys = {}): Promise<Run> {
    return this.call("POST", `/api/apps/${appId}/run`, request);
  }

  /** Until it ends or reaches a gate, as do the next four. */
  run(appId: string, request: Keys = {}): Promise<Run> {
    return this.call("POST", `/api/apps/${appId}/run${WAIT}`, request);
  }

  async saveAndRun(stages: Keys[], request: Keys = {}): Promise<Run> {
    return this.run(await this.save(stages), request);
  }

  rerun(prior: Run, request: Keys = {}): Promise<Run> {
    return this.run(prior.app_id, { prior_execution_id: prior.id, ...request });
  }

  wait(run: Run): Promise<Run> {
    return this.call("GET", `/api/app-executions/${run.id}${WAIT}`);
  }

  answer(run: Run, action: string, keys: Keys = {}): Promise<Run> {
    return this.call("POST", `${pendingGatePath(run)}${WAIT}`, { action, ...keys });
  }

  read(run: Pick<Run, "id">): Promise<Run> {
    return this.call("GET", `/api/app-executions/${run.id}`);
  }

  cancel(run: Run): Promise<Run> {
    return this.call("POST", `/api/app-executions/${run.id}/cancel`);
  }

  effects(run: Run): Promise<Effect[]> {
    return this.call("GET", `/api/app-executions/${run.id}/effects`);
  }

  /** A stage's first artifact, parsed if it is JSON. */
  async output(run: Run, stageId: string) {
    const artifact = run.artifacts.find(({ stage_id }) => stage_id === stageId);
    ok(artifact, `${stageId} has no artifact. The run is ${run.status}: ${JSON.stringify(run.error)}`);
    return this.call("GET", `/api/artifacts/${artifact.id}/download`);
  }

  /** Every event, read from the stream, so it waits for the run's end. */
  async events(run: Pick<Run, "id">, after?: number): Promise<RunEvent[]> {
    const headers = after === undefined ? undefined : { "last-event-id": String(after) };
    const stream = await (await this.client.fetch(`/api/app-executions/${run.id}/stream`, { headers })).text();
    return [...stream.matchAll(/^id: (\d+)\nevent: (\w+)\ndata: (.*)$/gm)].map(([, id, name, data = ""]) => {
      const event = JSON.parse(data);
      deepStrictEqual([event.seq, event.type], [Number(id), name]);
      return event;
    });
  }

  async trace(run: Pick<Run, "id">) {
    return (await this.events(run)).filter((event) => event.type === "trace");
  }
}

export function pendingGatePath(run: Run): string {
  const gate = run.gates.find(({ status }) => status === "pending");
  ok(gate, `No gate is pending. The run is ${run.status}: ${JSON.stringify(run.error)}`);
  return `/api/app-executions/${run.id}/gates/${gate.id}`;
}

export function statuses(run: Run): Record<string, string> {
  return Object.fromEntries(run.stage_logs.map(({ stage_id, status }) => [stage_id, status]));
}
