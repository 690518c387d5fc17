package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.util.backoff.FixedBackOff;

@SpringBootApplication
public class OrdersApplication {
    public static void main(String[] arguments) {
        SpringApplication.run(OrdersApplication.class, arguments);
    }

    /** Two more tries, and then the topic orders-dlt. */
    @Bean
    DefaultErrorHandler errorHandler(KafkaTemplate<?, ?> kafka) {
        return new DefaultErrorHandler(
                new DeadLetterPublishingRecoverer(kafka), new FixedBackOff(0, 2));
    }
}
