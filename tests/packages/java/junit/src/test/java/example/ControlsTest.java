package example;

import static example.Clients.*;

import static org.junit.jupiter.api.Assertions.*;

import muster.*;
import muster.junit.Muster;

import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

import java.nio.file.Files;
import java.time.Duration;
import java.util.*;

/** Calls each control, so a reply that no longer fits its record is noticed. */
@Muster({"--topic", "orders:1:3", "--nodes", "3"})
class ControlsTest {
    static final String AWKWARD = "--a/b c+d%\"é\\🙂";

    @Test
    void groups(Broker broker) throws Exception {
        send(broker, "line\n\u0001" + AWKWARD);
        assertEquals("line\n\u0001" + AWKWARD, broker.records("orders", 5).getFirst().value());
        try (var consumer = consumer(broker, "a/b c+d%", "reader")) {
            read(consumer);
            var group = broker.waitFor("a/b c+d%");
            assertEquals(Map.of("orders", List.of(0)), group.members().getFirst().assignment());
            assertNull(group.offsets().getFirst().committed());
            assertEquals(1, broker.groups().getFirst().members());
            assertEquals(1, broker.waitFor(group.group(), Condition.hasLag(1)).lag());
            assertEquals("reader", broker.timeline(group.group()).lanes().getFirst().client());

            assertEquals(
                    "reader", broker.rebalance(group.group()).waitingFor().getFirst().client());
            assertEquals(List.of(), broker.expireMember(group.group(), "reader").members());
            var first = broker.rebalances(group.group()).getFirst();
            assertEquals("join", first.cause());
            assertEquals("reader", first.after().getFirst().client());
            assertTrue(broker.explain(group.group()).contains(first.sentence()));
            assertEquals(2, broker.moveGroup(group.group(), 2).node());
        }
        assertEquals("min_insync_replicas_one", broker.findings().getFirst().kind());
        assertTrue(broker.metrics().contains("kafka_brokers 3"));
    }

    @Test
    void transactions(Broker broker) throws Exception {
        try (var producer = producer(broker, Map.of("transactional.id", AWKWARD))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>("orders", "order-1")).get();
            assertEquals(List.of("orders-0"), broker.transactions().getFirst().partitions());
            assertEquals(AWKWARD, broker.expireTransaction(AWKWARD).transactionalId());
            assertEquals(3, broker.moveTransaction(AWKWARD, 3).node());
            producer.close(Duration.ZERO);
        }
    }

    @Test
    void nodes(Broker broker) throws Exception {
        assertEquals(2, broker.moveLeader("orders", 0, 2).moved().getFirst().to());
        broker.node(1, NodeAction.LAG);
        broker.node(3, NodeAction.LAG);
        try (var producer = producer(broker, Map.of("acks", "1"))) {
            producer.send(new ProducerRecord<>("orders", "lost")).get();
        }
        assertEquals(
                List.of(new Reply.Discard("orders", 0, 0, 0)),
                broker.node(2, NodeAction.CRASH).discarded());
        assertEquals("down", broker.nodes().get(1).state());
        broker.node(2, NodeAction.START);
        broker.node(1, NodeAction.CATCH_UP);
        broker.node(3, NodeAction.CATCH_UP);
        assertFalse(broker.roll(Duration.ZERO).moved().isEmpty());
        assertEquals(
                List.of(0L, 0L, 0L),
                broker.topic("orders").partitions().getFirst().replicaEndOffsets());
        assertEquals("down", broker.node(3, NodeAction.STOP).state());

        broker.advertise("localhost", 1000);
        assertEquals(1001, broker.advertised().get(1).port());
    }

    @Test
    void faultsAndRequests(Broker broker) throws Exception {
        var lost =
                broker.fault(
                        Fault.loseReply().api("Produce").topic("orders").partition(0).count(1));
        broker.fault(Fault.silence().client(AWKWARD));
        broker.fault(Fault.disconnect().group("nobody").node(2).skip(1));
        broker.fault(Fault.delay(Duration.ofSeconds(1)).api("Fetch"));
        broker.startRequests(RequestFilter.all().api("Produce"));
        send(broker, "once");

        var requests = broker.requests(RequestFilter.all().limit(5));
        assertEquals(
                Arrays.asList(lost.id(), null),
                requests.stream().map(Reply.Request::fault).toList());
        assertEquals(-1L, requests.getLast().request().get("acks"));
        broker.stopRequests();
        assertEquals(1, broker.faults().getFirst().hits());
        broker.clearFault(lost.id());
        assertEquals(AWKWARD, broker.faults().getFirst().client());
        assertEquals(1000, broker.faults().getLast().delayMs());
        broker.clearFaults();
        assertEquals(List.of(), broker.faults());
    }

    @Test
    void clockAndReset(Broker broker) throws Exception {
        send(broker, "old");
        broker.advance(Duration.ofMinutes(1), true);
        assertEquals(60_000, broker.clock().retentionSkippedMs());
        broker.reset();
        assertEquals(0, broker.clock().skippedMs());
        assertEquals(List.of(), broker.records("orders", 1));
    }

    @Test
    void aResetCanKeepClients(Broker broker) throws Exception {
        send(broker, "old");
        try (var consumer = consumer(broker, "billing", "reader")) {
            assertEquals(List.of("old"), read(consumer));
            String member = broker.waitFor("billing").members().getFirst().memberId();
            broker.reset(true);
            send(broker, "new");
            assertEquals(List.of("new"), read(consumer));
            assertEquals(member, broker.group("billing").members().getFirst().memberId());
        }
    }

    @Test
    void refusalsGiveTheReason(Broker broker) {
        var timeout =
                assertThrows(
                        MusterException.class,
                        () ->
                                broker.waitFor(
                                        "nobody",
                                        Condition.hasMembers(1).timeout(Duration.ofMillis(1))));
        assertEquals(408, timeout.status());
        assertTrue(
                timeout.getMessage().endsWith("There is no group nobody."), timeout.getMessage());
        var typo =
                assertThrows(
                        MusterException.class, () -> broker.fault(Fault.silence().api("Prodce")));
        assertTrue(typo.getMessage().contains("Produce"), typo.getMessage());
        var start =
                assertThrows(MusterException.class, () -> Broker.start("--set", "num.partition=2"));
        assertTrue(start.getMessage().contains("did you mean num.partitions?"), start.getMessage());
    }

    @Test
    void aSecureBrokerTakesItsToken() throws Exception {
        var broker = Broker.start("--tls", "--user", "alice:secret");
        try (broker) {
            assertTrue(broker.token().isPresent());
            assertTrue(
                    Files.readString(broker.certificate().orElseThrow()).contains("CERTIFICATE"));
            assertEquals(1, broker.nodes().size());
            assertTrue(broker.command("node").contains("up"));
        }
        assertTrue(broker.report().contains("does not answer"));
        assertTrue(broker.report().contains("TLS clients must trust"));
    }
}
