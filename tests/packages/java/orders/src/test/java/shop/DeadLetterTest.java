package shop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.annotation.DirtiesContext;

@SpringBootTest
@EmbeddedKafka(topics = {"orders", "orders-dlt", "invoices"})
@DirtiesContext
class DeadLetterTest extends OrdersTestBase {
    @Test
    void anOrderThatCannotBeChargedIsSetAside() {
        place(new Order("order-0", "ada", 0));
        place(ORDER);
        var reason =
                onlyRecordOf("orders-dlt").headers().lastHeader(KafkaHeaders.DLT_EXCEPTION_MESSAGE);
        assertThat(reason.value()).asString().contains("nothing to charge for order-0");
        awaitBilled(1);
        assertThat(billing.billed()).containsExactly(ORDER);
    }
}
