package shop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest
@EmbeddedKafka(topics = "orders", partitions = 1)
@DirtiesContext
class RestartTest extends OrdersTestBase {
    @Autowired KafkaListenerEndpointRegistry listeners;

    @Test
    void billingResumesWhereItStopped() {
        place(ORDER);
        awaitBilled(1);
        listeners.getListenerContainer("billing").stop();
        var second = new Order("order-2", "ada", 300);
        place(second);
        listeners.getListenerContainer("billing").start();
        awaitBilled(2);
        assertThat(billing.billed()).containsExactly(ORDER, second);
    }
}
