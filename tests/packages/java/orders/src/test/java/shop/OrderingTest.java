package shop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.test.context.EmbeddedKafka;

import java.util.stream.IntStream;

@SpringBootTest
@EmbeddedKafka(
        topics = {"orders", "invoices"},
        partitions = 6)
class OrderingTest extends OrdersTestBase {
    @Test
    void aCustomersOrdersAreBilledInSequence() {
        IntStream.rangeClosed(1, 300)
                .forEach(n ->
                        kafka.send(
                                "orders",
                                "customer-" + n % 5,
                                new Order("order-" + n, "customer-" + n % 5, n)));
        awaitBilled(300);
        assertThat(
                        billing.billed().stream()
                                .filter(order -> order.customer().equals("customer-3"))
                                .map(Order::cents))
                .hasSize(60)
                .isSorted();
    }
}
