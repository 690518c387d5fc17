package shop;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.awaitility.Awaitility;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.test.EmbeddedKafkaBroker;
import org.springframework.kafka.test.utils.KafkaTestUtils;

import java.time.Duration;

abstract class OrdersTestBase {
    static final Duration PATIENCE = Duration.ofSeconds(90);
    static final Order ORDER = new Order("order-1", "ada", 1200);

    @Autowired EmbeddedKafkaBroker broker;
    @Autowired KafkaTemplate<String, Order> kafka;
    @Autowired Billing billing;

    void place(Order order) {
        kafka.send("orders", order.customer(), order).join();
    }

    void awaitBilled(int count) {
        Awaitility.await().atMost(PATIENCE).until(() -> billing.billed().size() == count);
    }

    ConsumerRecord<String, String> onlyRecordOf(String topic) {
        var settings = KafkaTestUtils.consumerProps(broker, "reader-of-" + topic, false);
        settings.put("isolation.level", "read_committed");
        try (var consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            broker.consumeFromAnEmbeddedTopic(consumer, topic);
            return KafkaTestUtils.getSingleRecord(consumer, topic, PATIENCE);
        }
    }
}
