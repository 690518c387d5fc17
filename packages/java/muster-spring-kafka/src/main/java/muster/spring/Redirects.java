package muster.spring;

import muster.Broker;

import org.springframework.kafka.test.EmbeddedKafkaBroker;

import java.util.Properties;

/** What Spring's EmbeddedKafkaKraftBroker calls after the takeover. Public for that class alone. */
public final class Redirects {
    private Redirects() {}

    public static void start(
            Object self, int count, int[] ports, Properties properties, String brokerListProperty) {
        var embedded = (EmbeddedKafkaBroker) self;
        EmbeddedMuster.add(embedded, new Launch(embedded, count, properties).start(ports));
        String bootstrap = getBrokersAsString(self);
        System.setProperty(brokerListProperty, bootstrap);
        System.setProperty(EmbeddedKafkaBroker.SPRING_EMBEDDED_KAFKA_BROKERS, bootstrap);
    }

    public static void destroy(Object self) {
        Broker broker = EmbeddedMuster.remove(self);
        if (broker != null) {
            broker.close();
        }
    }

    /** Kafka's test kit says localhost, and suites rely on it. */
    public static String getBrokersAsString(Object self) {
        return EmbeddedMuster.of((EmbeddedKafkaBroker) self)
                .bootstrap()
                .replace("127.0.0.1", "localhost");
    }

    public static void getCluster(Object self) {
        throw new UnsupportedOperationException(
                "this broker is muster, so it has no KafkaClusterTestKit:"
                        + " muster.spring.EmbeddedMuster.of(broker) gives its controls");
    }

    /** Null unless it has started. */
    public static Object running(Object self) {
        return EmbeddedMuster.find(self);
    }
}
