package muster.spring;

import muster.Broker;

import org.springframework.kafka.test.EmbeddedKafkaBroker;

import java.util.Collection;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** The muster processes behind Spring's embedded brokers. */
public final class EmbeddedMuster {
    private static final Map<Object, Broker> RUNNING = new ConcurrentHashMap<>();

    /** Running brokers that no application context is known to hold. */
    private static final Set<Object> LOOSE = ConcurrentHashMap.newKeySet();

    private EmbeddedMuster() {}

    /** The controls of an embedded broker: faults, skips of time, waits and the rest. */
    public static Broker of(EmbeddedKafkaBroker embedded) {
        Broker broker = find(embedded);
        if (broker == null) {
            throw new IllegalArgumentException("this embedded broker is not a running muster");
        }
        return broker;
    }

    /**
     * Makes embedded brokers muster, or throws. The JUnit Platform and Spring's test contexts do
     * this by themselves. Elsewhere, call it before anything loads EmbeddedKafkaKraftBroker.
     */
    public static void takeOver() {
        Takeover.ensure();
    }

    static boolean isAnyRunning() {
        return !RUNNING.isEmpty();
    }

    static Broker find(Object embedded) {
        return RUNNING.get(embedded);
    }

    static void add(Object embedded, Broker broker) {
        RUNNING.put(embedded, broker);
        LOOSE.add(embedded);
    }

    static Broker remove(Object embedded) {
        LOOSE.remove(embedded);
        return RUNNING.remove(embedded);
    }

    /** A cached context outlives its tests, so its brokers are reported only for those. */
    static void markHeldByContext(Collection<?> embedded) {
        LOOSE.removeAll(embedded);
    }

    static void reportLoose() {
        report(LOOSE);
    }

    static void report(Collection<?> embedded) {
        for (Object each : embedded) {
            if (find(each) instanceof Broker broker) {
                System.err.print(broker.report());
            }
        }
    }
}
