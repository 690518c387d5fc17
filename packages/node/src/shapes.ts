// Code generated from packages/python/pytest_muster/shapes.py. DO NOT EDIT.

export type Long = number;
export type Milliseconds = number;
export type Instant = number;
export type Duration = number | string;
export type NodeAction = "stop" | "crash" | "start" | "lag" | "catch-up";
export type FaultAction = "disconnect" | "lose_reply" | "silence";

/** The line that a broker prints once it accepts connections. */
export interface Ready {
  bootstrap: string;
  control: string;
  pid: number;
  token?: string;
  certificate?: string;
}

/** A sign of life. */
export interface Health {
  status: string;
  version: string;
}

/** What clients are told to dial. Without a node, the others' ports follow node 1's. */
export interface Address {
  host?: string;
  port?: number;
  node?: number;
  listener?: string;
}

/** One node's address on one listener. With no host, a client is told the one it reached. */
export interface Advertised {
  listener: string;
  node: number;
  bound_port: number;
  host: string | null;
  port: number;
}

/** Wall time, and how much has been skipped. */
export interface Clock {
  wall_ms: Instant;
  skipped_ms: Milliseconds;
  retention_skipped_ms: Milliseconds;
}

/** A deadline that fell due in a skip. */
export interface Fired {
  after_ms: Milliseconds;
  kind: string;
  group: string | null;
  subject: string | null;
}

/** The clock after a skip, and what fired, in order. */
export interface Skip {
  wall_ms: Instant;
  skipped_ms: Milliseconds;
  retention_skipped_ms: Milliseconds;
  fired: Fired[];
}

/** Which requests to match, and one effect: an error's name or code, a delay or an action. */
export interface Fault {
  api?: string;
  client?: string;
  group?: string;
  topic?: string;
  partition?: number | null;
  node?: number;
  skip?: number;
  count?: number;
  error?: string | number;
  delay_ms?: Duration;
  action?: FaultAction;
}

/** A fault in force. */
export interface FaultRule {
  api?: string;
  client?: string;
  group?: string;
  topic?: string;
  partition?: number | null;
  node?: number;
  skip?: number;
  count?: number;
  error?: string | number;
  delay_ms?: Duration;
  action?: FaultAction;
  id: number;
  matches: number;
  hits: number;
}

/** Which requests to record. */
export interface RequestFilter {
  api?: string;
  client?: string;
  group?: string;
}

/** Which recorded requests to list. */
export interface RequestQuery {
  api?: string;
  client?: string;
  group?: string;
  limit?: number;
}

/** A recorded request, with its response once it has one. */
export interface Request {
  number: Long;
  api: string;
  version: number;
  client: string | null;
  principal: string;
  at_ms: Instant;
  node: number;
  correlation_id: number;
  fault?: number;
  request: Record<string, unknown>;
  answered_at_ms?: Instant;
  response: Record<string, unknown> | null;
}

/** Something that a client did wrong or unwisely. */
export interface Finding {
  kind: string;
  severity: "violation" | "advice";
  subject: string | null;
  client: string | null;
  evidence: string;
  remedy: string;
  count: number;
  first_ms: Instant;
  last_ms: Instant;
}

/** What to wait for. With no state, members or lag, it is the state Settled. */
export interface Condition {
  state?: string;
  members?: number | null;
  lag?: number | null;
  timeout_ms?: Duration;
}

/** What a group and its summary share. */
export interface GroupFacts {
  group: string;
  type: string;
  state: string;
  protocol_type: string | null;
  protocol: string | null;
  generation: number;
  assigned_partitions: number | null;
  lag: Long;
  rebalances: number;
  member_seconds_lost: number | null;
}

/** A group's line in the list of groups. */
export interface GroupSummary {
  group: string;
  type: string;
  state: string;
  protocol_type: string | null;
  protocol: string | null;
  generation: number;
  assigned_partitions: number | null;
  lag: Long;
  rebalances: number;
  member_seconds_lost: number | null;
  members: number;
}

/** Who a member is. */
export interface Identity {
  name: string;
  member_id: string;
  instance_id: string | null;
  client: string | null;
}

/** A member and its partitions, by topic. */
export interface Holder {
  name: string;
  member_id: string;
  instance_id: string | null;
  client: string | null;
  assignment: Record<string, number[]> | null;
}

/** A member as it is now. */
export interface Member {
  name: string;
  member_id: string;
  instance_id: string | null;
  client: string | null;
  assignment: Record<string, number[]> | null;
  host: string | null;
  leader: boolean;
  connected: boolean;
  activity: string;
}

/** A group's position in one partition, and who holds that. */
export interface Offset {
  topic: string;
  partition: number;
  committed: Long | null;
  end_offset: Long;
  lag: Long;
  name: string | null;
  member_id: string | null;
  client: string | null;
}

/** A member that a group is waiting for. */
export interface Awaited {
  name: string;
  member_id: string;
  instance_id: string | null;
  client: string | null;
  action: string;
  deadline: string;
  deadline_in_ms: Milliseconds;
}

/** A group in full. */
export interface Group {
  group: string;
  type: string;
  state: string;
  protocol_type: string | null;
  protocol: string | null;
  generation: number;
  assigned_partitions: number | null;
  lag: Long;
  rebalances: number;
  member_seconds_lost: number | null;
  members: Member[];
  offsets: Offset[];
  waiting_for: Awaited[];
  status: string;
  now_ms: Instant;
}

/** A reason for a rebalance. */
export interface Trigger {
  cause: string;
  name: string | null;
  client: string | null;
  member_id: string | null;
  client_reason: string | null;
  detail: string | null;
}

/** One rebalance: its cause, times and cost. An explanation leaves out before and after. */
export interface Rebalance {
  cause: string;
  name: string | null;
  client: string | null;
  member_id: string | null;
  client_reason: string | null;
  detail: string | null;
  generation: number;
  outcome: string;
  members: number;
  started_ms: Instant;
  ended_ms: Instant | null;
  detect_ms: Milliseconds;
  join_ms: Milliseconds | null;
  sync_ms: Milliseconds | null;
  first_commit_ms: Milliseconds | null;
  slowest_name: string | null;
  slowest_client: string | null;
  partitions_moved: number | null;
  member_seconds_lost: number | null;
  also: Trigger[];
  sentence: string;
  before?: Holder[] | null;
  after?: Holder[] | null;
}

/** A group's rebalances, with its status and totals in words. */
export interface Explanation {
  group: string;
  now_ms: Instant;
  rebalances: Rebalance[];
  totals: string;
  status: string;
}

/** A stretch in which a member was consuming, waiting or silent. */
export interface Period {
  activity: string;
  from_ms: Instant;
}

/** One member's recent periods. */
export interface Lane {
  name: string;
  member_id: string;
  instance_id: string | null;
  client: string | null;
  left_ms: Instant | null;
  periods: Period[];
}

/** What each member of a group has been doing. */
export interface Timeline {
  now_ms: Instant;
  lanes: Lane[];
}

/** A partition's replicas and offsets. */
export interface Partition {
  partition: number;
  leader: number | null;
  leader_epoch: number;
  replicas: number[];
  in_sync: number[];
  replica_end_offsets: Long[];
  start_offset: Long;
  last_stable_offset: Long;
  high_watermark: Long;
  end_offset: Long;
  bytes: Long;
}

/** A topic, with the settings that it overrides. */
export interface Topic {
  name: string;
  id: string;
  internal: boolean;
  settings: Record<string, string>;
  partitions: Partition[];
}

/** The start of a record's key and value, as text. */
export interface TopicRecord {
  partition: number;
  offset: Long;
  timestamp: Instant;
  key: string | null;
  value: string | null;
  value_bytes: number;
}

/** A transactional id and its state. */
export interface Transaction {
  transactional_id: string;
  state: string;
  producer_id: Long;
  epoch: number;
  open_ms: Milliseconds | null;
  timeout_ms: Milliseconds;
  partitions: string[];
}

/** A node's state, and how many partitions it leads, holds and has in sync. */
export interface Node {
  id: number;
  port: number;
  state: string;
  leads: number;
  replicas: number;
  in_sync: number;
}

/** A change of one partition's leader. */
export interface Move {
  topic: string;
  partition: number;
  from: number | null;
  to: number | null;
  leader_epoch: number;
  unclean: boolean;
  internal: boolean;
}

/** Records that a new leader did not have. */
export interface Discarded {
  topic: string;
  partition: number;
  first_offset: Long;
  last_offset: Long;
}

/** The leaders that moved, and the records that this cost. */
export interface Election {
  moved: Move[];
  discarded: Discarded[];
}

/** A node's new state, and the election that followed. */
export interface NodeChange {
  moved: Move[];
  discarded: Discarded[];
  node: number;
  state: string;
}
