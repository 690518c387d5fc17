package example;

import static example.Clients.*;

import static org.junit.jupiter.api.Assertions.assertEquals;

import muster.Broker;
import muster.junit.Muster;

import org.junit.jupiter.api.Test;

import java.util.List;

/** Fails on purpose, to show the report. */
class Failing {
    @Test
    @Muster({"--topic", "orders", "--set", "num.io.threads=1"})
    void fails(Broker broker) throws Exception {
        send(broker, "order-1");
        try (var consumer = consumer(broker, "billing", "reader")) {
            assertEquals(List.of("order-2"), read(consumer));
        }
    }
}
