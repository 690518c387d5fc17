package shop;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.kafka.test.context.EmbeddedKafka;

@SpringBootTest
@EmbeddedKafka(topics = {"orders", "invoices"})
class InvoiceTest extends OrdersTestBase {
    @Test
    void anOrderIsInvoiced() {
        place(ORDER);
        var invoice = onlyRecordOf("invoices");
        assertThat(invoice.key()).isEqualTo("ada");
        assertThat(invoice.value()).contains("\"cents\":1200");
    }
}
