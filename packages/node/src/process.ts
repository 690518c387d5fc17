// A muster process: its start, its end and its log.
import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import type { Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { MusterError } from "./error";
import type { Ready } from "./shapes";

const DEFAULT_OPTIONS = ["--memory", "--port", "0"];

/** For a broker that should answer or stop at once. */
export const PATIENCE_MS = 10_000;

const REMEDY =
  'Run "make package-node" on this system, or set MUSTER_BINARY to a muster that was built for it.';

function findBinary(): string {
  if (process.env.MUSTER_BINARY) return process.env.MUSTER_BINARY;
  const folder = join(__dirname, "../bin");
  const [held] = fs.readdirSync(folder);
  const system = `${process.platform}-${process.arch}`;
  if (held !== system) {
    throw new MusterError(`This package holds muster for ${held}, not ${system}. ${REMEDY}`);
  }
  return join(folder, system, "muster");
}

// Not a pipe, which would fill while a test blocks the event loop. It is unlinked at once, so a
// killed test leaves nothing.
function openLog(): number {
  const path = join(tmpdir(), `muster-log-${randomUUID()}`);
  const file = fs.openSync(path, "ax+", 0o600);
  fs.unlinkSync(path);
  return file;
}

function readLog(file: number): string {
  const content = Buffer.alloc(fs.fstatSync(file).size);
  fs.readSync(file, content, { position: 0 });
  return content.toString();
}

function parseReadyLine(line: string): Ready | undefined {
  try {
    const ready = JSON.parse(line);
    return ready.bootstrap ? ready : undefined;
  } catch {
    return undefined;
  }
}

export class Process {
  #child: ChildProcess;
  #ended: Promise<void>;
  #log: number | string; // The open file, and its text once the broker has ended.

  private constructor(options: string[]) {
    const binary = findBinary();
    // KAFKA_* variables around a test run configure the application, not this broker.
    const variables = Object.entries(process.env).filter(([name]) => !name.startsWith("KAFKA_"));
    const file = openLog();
    this.#log = file;
    this.#child = spawn(binary, [...DEFAULT_OPTIONS, "--exit-with-stdin", ...options], {
      stdio: ["pipe", "pipe", file],
      env: Object.fromEntries(variables),
    });
    this.#ended = new Promise((resolve) => {
      this.#child.once("close", () => {
        this.#log = readLog(file);
        fs.closeSync(file);
        resolve();
      });
    });
  }

  static async launch(options: string[]): Promise<[Process, Ready]> {
    const launched = new Process(options);
    return [launched, await launched.#awaitReady()];
  }

  async #awaitReady(): Promise<Ready> {
    const child = this.#child;
    await once(child, "spawn").catch((failure) => {
      throw new MusterError(`Cannot run ${child.spawnfile}: ${failure.code}. ${REMEDY}`);
    });
    const output = child.stdout as Socket;
    const { value: line = "" } = await createInterface(output)[Symbol.asyncIterator]().next();
    output.destroy();
    const ready = parseReadyLine(line);
    if (ready === undefined) {
      await this.stop();
      const said = `${line}\n${this.log}`.trim();
      throw new MusterError(`muster exited with ${child.exitCode ?? child.signalCode}: ${said}`);
    }
    // A broker that nobody stops must not keep Node.js running. It follows when its pipe closes.
    child.unref();
    (child.stdin as Socket).unref();
    return ready;
  }

  get log(): string {
    return typeof this.#log === "string" ? this.#log : readLog(this.#log);
  }

  async stop(): Promise<void> {
    this.#child.ref();
    this.#child.stdin?.destroy();
    const timer = setTimeout(() => this.#child.kill("SIGKILL"), PATIENCE_MS);
    await this.#ended;
    clearTimeout(timer);
  }
}
