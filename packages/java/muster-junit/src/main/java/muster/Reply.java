package muster;

import java.util.List;
import java.util.Map;

/**
 * What the controls answer. Each component is the JSON field of that name, in camel case. A boxed
 * number is null where muster does not know it.
 */
public final class Reply {
    private Reply() {}

    public record GroupSummary(
            String group,
            String type,
            String state,
            String protocolType,
            String protocol,
            int generation,
            int members,
            Integer assignedPartitions,
            long lag,
            long rebalances,
            Double memberSecondsLost) {}

    public record Group(
            String group,
            String type,
            String state,
            String protocolType,
            String protocol,
            int generation,
            List<Member> members,
            Integer assignedPartitions,
            long lag,
            long rebalances,
            Double memberSecondsLost,
            List<Offset> offsets,
            List<Awaited> waitingFor,
            String status) {}

    public record Member(
            String memberId,
            String instanceId,
            String client,
            String host,
            boolean leader,
            boolean connected,
            String activity,
            Map<String, List<Integer>> assignment) {}

    public record Offset(
            String topic,
            int partition,
            Long committed,
            long endOffset,
            long lag,
            String memberId,
            String client) {}

    public record Awaited(
            String memberId,
            String instanceId,
            String client,
            String action,
            String deadline,
            long deadlineInMs) {}

    public record Rebalance(
            int generation,
            String outcome,
            int members,
            String cause,
            String client,
            String memberId,
            String clientReason,
            String detail,
            List<Cause> also,
            long startedMs,
            Long endedMs,
            long detectMs,
            Long joinMs,
            Long syncMs,
            Long firstCommitMs,
            String slowestClient,
            List<Holder> before,
            List<Holder> after,
            Integer partitionsMoved,
            Double memberSecondsLost,
            String sentence) {}

    public record Cause(
            String cause, String client, String memberId, String clientReason, String detail) {}

    public record Holder(
            String memberId,
            String instanceId,
            String client,
            Map<String, List<Integer>> assignment) {}

    public record Timeline(long nowMs, List<Lane> lanes) {}

    public record Lane(
            String memberId, String instanceId, String client, Long leftMs, List<Period> periods) {}

    public record Period(String activity, long fromMs) {}

    public record Finding(
            String kind,
            String severity,
            String subject,
            String client,
            String evidence,
            String remedy,
            long count,
            long firstMs,
            long lastMs) {}

    public record Topic(
            String name,
            String id,
            boolean internal,
            Map<String, String> settings,
            List<Partition> partitions) {}

    public record Partition(
            int partition,
            Integer leader,
            int leaderEpoch,
            List<Integer> replicas,
            List<Integer> inSync,
            List<Long> replicaEndOffsets,
            long startOffset,
            long lastStableOffset,
            long highWatermark,
            long endOffset,
            long bytes) {}

    public record StoredRecord(
            int partition,
            long offset,
            long timestamp,
            String key,
            String value,
            long valueBytes) {}

    public record Transaction(
            String transactionalId,
            String state,
            long producerId,
            int epoch,
            Long openMs,
            int timeoutMs,
            List<String> partitions) {}

    public record Clock(long wallMs, long skippedMs, long retentionSkippedMs) {}

    public record Skip(
            long wallMs, long skippedMs, long retentionSkippedMs, List<Deadline> fired) {}

    public record Deadline(long afterMs, String kind, String group, String subject) {}

    public record FaultRule(
            long id,
            String api,
            String client,
            String group,
            String topic,
            Integer partition,
            Integer node,
            Integer skip,
            Integer count,
            String error,
            Long delayMs,
            String action,
            long matches,
            long hits) {}

    /** The request and the response are parsed JSON, with the field names of Kafka's messages. */
    public record Request(
            long number,
            String api,
            int version,
            String client,
            long atMs,
            int node,
            int correlationId,
            Long fault,
            Map<String, Object> request,
            Long answeredAtMs,
            Map<String, Object> response) {}

    public record Node(int id, int port, String state, int leads, int replicas, int inSync) {}

    /** What a change to the nodes did. After a roll, node and state are null. */
    public record Change(Integer node, String state, List<Move> moved, List<Discard> discarded) {}

    public record Move(
            String topic,
            int partition,
            Integer from,
            Integer to,
            int leaderEpoch,
            boolean unclean,
            boolean internal) {}

    public record Discard(String topic, int partition, long firstOffset, long lastOffset) {}

    public record Address(String listener, int node, int boundPort, String host, int port) {}
}
