package example;

import static org.junit.jupiter.api.Assertions.fail;

import muster.Broker;

import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;

import java.time.Duration;
import java.time.Instant;
import java.util.*;

final class Clients {
    private Clients() {}

    static KafkaProducer<String, String> producer(Broker broker, Map<String, Object> more) {
        var settings = new HashMap<>(more);
        settings.put("bootstrap.servers", broker.bootstrap());
        return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    }

    static void send(Broker broker, String value) throws Exception {
        try (var producer = producer(broker, Map.of())) {
            producer.send(new ProducerRecord<>("orders", 0, "key", value)).get();
        }
    }

    static KafkaConsumer<String, String> consumer(Broker broker, String group, String client) {
        Map<String, Object> settings =
                Map.of(
                        "bootstrap.servers",
                        broker.bootstrap(),
                        "group.id",
                        group,
                        "client.id",
                        client,
                        "auto.offset.reset",
                        "earliest",
                        "enable.auto.commit",
                        false,
                        "fetch.max.wait.ms",
                        50);
        var consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        consumer.subscribe(List.of("orders"));
        return consumer;
    }

    /** The first records that arrive. */
    static List<String> read(KafkaConsumer<String, String> consumer) {
        var deadline = Instant.now().plusSeconds(90);
        var values = new ArrayList<String>();
        while (values.isEmpty()) {
            if (Instant.now().isAfter(deadline)) {
                fail("no record arrived");
            }
            consumer.poll(Duration.ofMillis(100)).forEach(record -> values.add(record.value()));
        }
        return values;
    }
}
