package shop;

import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.stereotype.Service;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Charges for each order, and announces it on the topic invoices. */
@Service
public class Billing {
    private final KafkaTemplate<String, Order> kafka;
    private final Payments payments;
    private final List<Order> billed = new CopyOnWriteArrayList<>();

    Billing(KafkaTemplate<String, Order> kafka, Payments payments) {
        this.kafka = kafka;
        this.payments = payments;
    }

    @KafkaListener(id = "billing", topics = "orders")
    void bill(Order order) {
        payments.charge(order);
        kafka.send("invoices", order.customer(), order);
        billed.add(order);
    }

    public List<Order> billed() {
        return List.copyOf(billed);
    }
}
