package shop;

import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.springframework.kafka.support.serializer.JacksonJsonSerializer;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.kafka.test.utils.KafkaTestUtils;

import java.time.Duration;

@EmbeddedKafka(topics = "orders", partitions = 1)
class WireFormatTest {
    @Test
    void anOrderIsPlainJson(EmbeddedKafkaBroker broker) {
        try (var producer =
                new KafkaProducer<>(
                        KafkaTestUtils.producerProps(broker),
                        new StringSerializer(),
                        new JacksonJsonSerializer<Order>())) {
            producer.send(new ProducerRecord<>("orders", new Order("order-1", "ada", 1200)));
        }
        var record =
                KafkaTestUtils.getOneRecord(
                        broker.getBrokersAsString(),
                        "reader",
                        "orders",
                        0,
                        false,
                        false,
                        Duration.ofSeconds(90));
        assertThat(record.value())
                .isEqualTo(
                        """
                        {"id":"order-1","customer":"ada","cents":1200}\
                        """);
    }
}
