import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

import java.time.Duration;
import java.util.List;
import java.util.Properties;

/**
 * Sends a record and reads it back: BOOTSTRAP TOPIC AUTHORITY MECHANISM USER PASSWORD. An empty
 * AUTHORITY means no TLS, and an empty MECHANISM no SASL.
 */
public class Secure {
    public static void main(String[] args) throws Exception {
        String topic = args[1], authority = args[2], mechanism = args[3];
        var settings = new Properties();
        settings.put("bootstrap.servers", args[0]);
        settings.put("group.id", topic);
        settings.put("auto.offset.reset", "earliest");
        settings.put(
                "security.protocol",
                (mechanism.isEmpty() ? "" : "SASL_") + (authority.isEmpty() ? "PLAINTEXT" : "SSL"));
        if (!authority.isEmpty()) {
            settings.put("ssl.truststore.type", "PEM");
            settings.put("ssl.truststore.location", authority);
        }
        if (!mechanism.isEmpty()) {
            String module =
                    mechanism.equals("PLAIN") ? "plain.PlainLoginModule" : "scram.ScramLoginModule";
            settings.put("sasl.mechanism", mechanism);
            settings.put(
                    "sasl.jaas.config",
                    "org.apache.kafka.common.security.%s required username=\"%s\" password=\"%s\";"
                            .formatted(module, args[4], args[5]));
        }

        try (var producer =
                new KafkaProducer<>(
                        settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            producer.send(new ProducerRecord<>(topic, new byte[500_000])).get();
        }
        try (var consumer =
                new KafkaConsumer<>(
                        settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
            consumer.subscribe(List.of(topic));
            System.out.println(
                    "read "
                            + consumer.poll(Duration.ofMinutes(1))
                                    .iterator()
                                    .next()
                                    .value()
                                    .length);
        }
    }
}
