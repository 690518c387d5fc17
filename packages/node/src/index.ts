/// <reference lib="esnext.disposable" preserve="true" />
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { MusterError } from "./error";
import { PATIENCE_MS, Process } from "./process";
import type * as shapes from "./shapes";

export type * from "./shapes";
export { MusterError };

/** What start() uses of node:test's context. */
export interface Test {
  readonly passed?: boolean;
  after(hook: () => unknown): void;
  diagnostic(message: string): void;
}

/** Starts a broker in memory on free ports. Options are those of the command line. */
export function start(...options: string[]): Promise<Broker>;
/** Also stops it when this test of node:test ends, and shows its report if the test fails. */
export function start(test: Test, ...options: string[]): Promise<Broker>;
export async function start(...given: (Test | string)[]): Promise<Broker> {
  const test = typeof given[0] === "object" ? (given.shift() as Test) : undefined;
  if (test && typeof test.after !== "function") {
    throw new MusterError(
      'Give each option as a string, as in start("--topic", "orders:3"). ' +
        "Only node:test's context may come before them.",
    );
  }
  return new Broker(...(await Process.launch(given as string[])), test);
}

function route(...segments: (string | number)[]): string {
  return `/v1/${segments.map(encodeURIComponent).join("/")}`;
}

function inWords({ rebalances, status, totals }: shapes.Explanation): string {
  const told = rebalances.map(({ sentence }) => `${sentence}\n`).join("");
  return `${told}\n${status}\n${totals}\n`.trimStart();
}

/** A running broker. It ends with stop(), or with this process. */
export class Broker {
  readonly ready: shapes.Ready;
  /** The nodes' addresses, with commas between them. */
  readonly bootstrap: string;
  /** The control port's URL. */
  readonly control: string;
  #process: Process;
  #mayBeReported: boolean;
  #lastExplanations: Promise<string> | undefined;

  /** Use start(). */
  constructor(process: Process, ready: shapes.Ready, test?: Test) {
    this.ready = ready;
    this.bootstrap = ready.bootstrap;
    this.control = ready.control;
    this.#process = process;
    this.#mayBeReported = test !== undefined;
    test?.after(async () => {
      if (!test.passed) test.diagnostic(`muster's report:\n${await this.report()}`);
      this.#mayBeReported = false;
      // Hooks run in order, and the test's own may close clients that still need the broker.
      test.after(() => this.stop());
    });
  }

  /** Stops the broker, and resolves once it has ended. */
  async stop(): Promise<void> {
    // `await using` gets here before the test's outcome is known.
    if (this.#mayBeReported) this.#lastExplanations ??= this.#explainAll();
    await this.#lastExplanations;
    await this.#process.stop();
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  /** Everything that the broker has written to standard error. */
  get log(): string {
    return this.#process.log;
  }

  /** What a failed test shows: every group's explanation, and the log. It never rejects. */
  async report(): Promise<string> {
    return `${await (this.#lastExplanations ?? this.#explainAll())}The broker's log:\n${this.log}`;
  }

  async #explainAll(): Promise<string> {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    const get = <Reply>(...path: string[]) => this.#ask<Reply>("GET", route(...path), {}, signal);
    let told = "";
    try {
      for (const { group } of await get<shapes.GroupSummary[]>("groups")) {
        const explanation = await get<shapes.Explanation>("groups", group, "explanation");
        told += `Group ${JSON.stringify(group)}:\n${inWords(explanation)}\n`;
      }
    } catch (problem) {
      told += `The broker does not answer: ${problem}\n`;
    }
    return told;
  }

  /** Any control. Resolves to its JSON, or to its text if it is not JSON. */
  call<Reply = unknown>(method: string, path: string, parameters: object = {}): Promise<Reply> {
    return this.#ask(method, path, parameters);
  }

  // Not fetch(), which tests replace, and which sends no body with GET and gives up on a long wait.
  async #ask<Reply>(method: string, path: string, parameters: object, signal?: AbortSignal) {
    const body = JSON.stringify(parameters);
    const headers = {
      "Content-Type": "application/json",
      "Content-Length": Buffer.byteLength(body),
      ...(this.ready.token && { Authorization: `Bearer ${this.ready.token}` }),
    };
    const sent = request(this.control, { method, path, headers, signal, agent: false }).end(body);
    const [reply] = (await once(sent, "response")) as [Required<IncomingMessage>];
    const content = await text(reply);
    const value = reply.headers["content-type"]?.includes("json") ? JSON.parse(content) : content;
    if (reply.statusCode >= 300) throw new MusterError(value.error ?? content, reply.statusCode);
    return value as Reply;
  }

  health(): Promise<shapes.Health> {
    return this.call("GET", "/health");
  }

  /** Returns to the state at start. keep_clients keeps connections, topics and members. */
  async reset(options: { keep_clients?: boolean; erase?: boolean } = {}): Promise<void> {
    await this.call("POST", route("reset"), options);
  }

  advertised(): Promise<shapes.Advertised[]> {
    return this.call("GET", route("advertised"));
  }

  advertise(address: shapes.Address): Promise<shapes.Advertised[]> {
    return this.call("POST", route("advertised"), address);
  }

  clock(): Promise<shapes.Clock> {
    return this.call("GET", route("clock"));
  }

  /** Skips milliseconds, or a time such as "45s". Records age only with retention. */
  advance(ms: shapes.Duration, options: { retention?: boolean } = {}): Promise<shapes.Skip> {
    return this.call("POST", route("clock", "advance"), { ms, ...options });
  }

  fault(rule: shapes.Fault): Promise<shapes.FaultRule> {
    return this.call("POST", route("faults"), rule);
  }

  faults(): Promise<shapes.FaultRule[]> {
    return this.call("GET", route("faults"));
  }

  faultRule(id: number): Promise<shapes.FaultRule> {
    return this.call("GET", route("faults", id));
  }

  clearFault(id: number): Promise<shapes.FaultRule> {
    return this.call("DELETE", route("faults", id));
  }

  clearFaults(): Promise<shapes.FaultRule[]> {
    return this.call("DELETE", route("faults"));
  }

  /** Recent requests. The first call starts to record them. */
  requests(query: shapes.RequestQuery = {}): Promise<shapes.Request[]> {
    return this.call("GET", route("requests"), query);
  }

  async startRequests(only: shapes.RequestFilter = {}): Promise<void> {
    await this.call("POST", route("requests"), only);
  }

  async stopRequests(): Promise<void> {
    await this.call("DELETE", route("requests"));
  }

  findings(): Promise<shapes.Finding[]> {
    return this.call("GET", route("findings"));
  }

  metrics(): Promise<string> {
    return this.call("GET", "/metrics");
  }

  groups(): Promise<shapes.GroupSummary[]> {
    return this.call("GET", route("groups"));
  }

  group(group: string): Promise<shapes.Group> {
    return this.call("GET", route("groups", group));
  }

  /** Resolves once the group has this state, members or lag, or rejects after timeout_ms. */
  wait(group: string, condition: shapes.Condition = {}): Promise<shapes.Group> {
    return this.call("GET", route("groups", group, "wait"), condition);
  }

  rebalances(group: string): Promise<shapes.Rebalance[]> {
    return this.call("GET", route("groups", group, "rebalances"));
  }

  explanation(group: string): Promise<shapes.Explanation> {
    return this.call("GET", route("groups", group, "explanation"));
  }

  async explain(group: string): Promise<string> {
    return inWords(await this.explanation(group));
  }

  timeline(group: string): Promise<shapes.Timeline> {
    return this.call("GET", route("groups", group, "timeline"));
  }

  rebalance(group: string): Promise<shapes.Group> {
    return this.call("POST", route("groups", group, "rebalance"));
  }

  /** Ends a session, named by member, instance or client id. */
  expireMember(group: string, member: string): Promise<shapes.Group> {
    return this.call("POST", route("groups", group, "members", member, "expire"));
  }

  /** Moves the group's coordinator, by default to the next node in sync. */
  moveGroup(group: string, node?: number): Promise<shapes.NodeChange> {
    return this.call("POST", route("groups", group, "move"), { node });
  }

  topics(): Promise<shapes.Topic[]> {
    return this.call("GET", route("topics"));
  }

  topic(topic: string): Promise<shapes.Topic> {
    return this.call("GET", route("topics", topic));
  }

  /** The latest records. */
  records(topic: string, limit?: number): Promise<shapes.TopicRecord[]> {
    return this.call("GET", route("topics", topic, "records"), { limit });
  }

  moveLeader(topic: string, partition: number, node?: number): Promise<shapes.NodeChange> {
    return this.call("POST", route("topics", topic, "partitions", partition, "move"), { node });
  }

  transactions(): Promise<shapes.Transaction[]> {
    return this.call("GET", route("transactions"));
  }

  expireTransaction(id: string): Promise<shapes.Transaction> {
    return this.call("POST", route("transactions", id, "expire"));
  }

  moveTransaction(id: string, node?: number): Promise<shapes.NodeChange> {
    return this.call("POST", route("transactions", id, "move"), { node });
  }

  nodes(): Promise<shapes.Node[]> {
    return this.call("GET", route("nodes"));
  }

  node(id: number, action: shapes.NodeAction): Promise<shapes.NodeChange> {
    return this.call("POST", route("nodes", id, action));
  }

  /** Stops and starts each node in turn. */
  roll(pause_ms?: shapes.Duration): Promise<shapes.Election> {
    return this.call("POST", route("nodes", "roll"), { pause_ms });
  }
}
