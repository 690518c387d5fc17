package example;

import static example.Clients.*;

import static org.junit.jupiter.api.Assertions.*;

import muster.*;

import org.apache.kafka.common.errors.GroupAuthorizationException;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.List;

/** Produce, consume, fail and skip. */
interface Story {
    @Test
    default void offsetsExpireAfterAWeek(Broker broker) throws Exception {
        send(broker, "order-1");
        try (var consumer = consumer(broker, "billing", "first")) {
            assertEquals(List.of("order-1"), read(consumer));
            broker.fault(Fault.error("GROUP_AUTHORIZATION_FAILED").api("OffsetCommit").count(1));
            assertThrows(GroupAuthorizationException.class, consumer::commitSync);
            consumer.commitSync();
            broker.waitFor("billing", Condition.settled().members(1).lag(0));
        }

        assertFalse(broker.advance(Duration.ofDays(8)).fired().isEmpty());
        try (var consumer = consumer(broker, "billing", "second")) {
            assertEquals(List.of("order-1"), read(consumer));
        }
    }
}
