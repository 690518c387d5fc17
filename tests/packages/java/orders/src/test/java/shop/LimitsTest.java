package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.common.errors.RecordTooLargeException;
import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.test.context.EmbeddedKafka;

@SpringBootTest(properties = "shop.largest-order=2000")
@EmbeddedKafka(
        topics = {"orders", "invoices"},
        brokerProperties = {
            "message.max.bytes=${shop.largest-order}",
            "auto.create.topics.enable=false"
        })
class LimitsTest extends OrdersTestBase {
    @Test
    void aHugeOrderIsRefused() {
        assertThatThrownBy(() -> place(new Order("x".repeat(3000), "ada", 1)))
                .hasRootCauseInstanceOf(RecordTooLargeException.class);
    }

    @Test
    void anOrdinaryOneIsNot() {
        place(ORDER);
        awaitBilled(1);
        assertThat(billing.billed()).containsExactly(ORDER);
    }
}
