import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.kafka.annotation.EnableKafka;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.core.DefaultKafkaConsumerFactory;
import org.springframework.kafka.core.DefaultKafkaProducerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.transaction.KafkaTransactionManager;

import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Copies a topic exactly once with a transactional listener: BOOTSTRAP INPUT OUTPUT GROUP NAME. The
 * listener throws in every seventh transaction after sending it.
 */
@Configuration
@EnableKafka
public class SpringPipeline {
    private static String[] arguments;
    private final AtomicInteger number = new AtomicInteger();
    private final DefaultKafkaProducerFactory<String, String> producers =
            new DefaultKafkaProducerFactory<>(
                    Map.of("bootstrap.servers", arguments[0], "transactional.id", arguments[4]),
                    new StringSerializer(),
                    new StringSerializer());
    private final KafkaTemplate<String, String> template = new KafkaTemplate<>(producers);

    public static void main(String[] words) {
        arguments = words;
        System.setProperty("source", words[1]);
        new AnnotationConfigApplicationContext(SpringPipeline.class).registerShutdownHook();
    }

    @Bean
    ConcurrentKafkaListenerContainerFactory<String, String> kafkaListenerContainerFactory() {
        Map<String, Object> settings =
                Map.of(
                        "bootstrap.servers",
                        arguments[0],
                        "group.id",
                        arguments[3],
                        "auto.offset.reset",
                        "earliest",
                        "isolation.level",
                        "read_committed",
                        "max.poll.records",
                        100);
        var factory = new ConcurrentKafkaListenerContainerFactory<String, String>();
        factory.setConsumerFactory(
                new DefaultKafkaConsumerFactory<>(
                        settings, new StringDeserializer(), new StringDeserializer()));
        factory.setBatchListener(true);
        factory.getContainerProperties()
                .setKafkaAwareTransactionManager(new KafkaTransactionManager<>(producers));
        return factory;
    }

    @KafkaListener(topics = "${source}")
    void copy(List<ConsumerRecord<String, String>> records) {
        records.forEach(record -> template.send(arguments[2], record.key(), record.value()));
        template.flush();
        if (number.incrementAndGet() % 7 == 0) {
            System.out.println("aborted");
            throw new IllegalStateException("rolling back on purpose");
        }
    }
}
