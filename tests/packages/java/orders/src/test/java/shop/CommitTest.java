package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.kafka.test.utils.ContainerTestUtils;
import org.springframework.kafka.test.utils.KafkaTestUtils;

@SpringBootTest(properties = "spring.kafka.listener.ack-mode=record")
@EmbeddedKafka(
        topics = {"orders", "invoices"},
        partitions = 3)
class CommitTest extends OrdersTestBase {
    @Autowired KafkaListenerEndpointRegistry listeners;

    @Test
    void aBilledOrderIsCommitted() {
        ContainerTestUtils.waitForAssignment(
                listeners.getListenerContainer("billing"), broker.getPartitionsPerTopic());
        kafka.send("orders", 2, "ada", ORDER);
        await().atMost(PATIENCE)
                .until(
                        () ->
                                KafkaTestUtils.getCurrentOffset(
                                        broker.getBrokersAsString(), "billing", "orders", 2),
                        committed -> committed != null && committed.offset() == 1);
        assertThat(billing.billed()).containsExactly(ORDER);
    }
}
