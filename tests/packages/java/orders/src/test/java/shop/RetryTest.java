package shop;

import static org.mockito.Mockito.*;

import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.test.context.EmbeddedKafka;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

@SpringBootTest
@EmbeddedKafka(
        topics = {"orders", "invoices"},
        partitions = 1)
class RetryTest extends OrdersTestBase {
    @MockitoBean Payments payments;

    @Test
    void aChargeThatFailsOnceIsTriedAgain() {
        doThrow(new IllegalStateException("the bank is busy"))
                .doNothing()
                .when(payments)
                .charge(ORDER);
        place(ORDER);
        awaitBilled(1);
        verify(payments, times(2)).charge(ORDER);
    }
}
