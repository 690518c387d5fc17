package shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.test.context.EmbeddedKafka;

@SpringBootTest(properties = "spring.kafka.producer.transaction-id-prefix=orders-")
@EmbeddedKafka(
        topics = {"orders", "invoices"},
        brokerProperties = "transaction.state.log.min.isr=1")
class TransactionTest extends OrdersTestBase {
    @Test
    void onlyACommittedOrderIsBilled() {
        assertThatThrownBy(() ->
                        kafka.executeInTransaction(_ -> {
                            place(new Order("cancelled", "ada", 5));
                            throw new IllegalStateException("out of stock");
                        }))
                .hasMessage("out of stock");
        kafka.executeInTransaction(_ -> kafka.send("orders", "ada", ORDER));

        assertThat(onlyRecordOf("invoices").value()).contains(ORDER.id());
        assertThat(billing.billed()).containsExactly(ORDER);
    }
}
