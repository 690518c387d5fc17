package muster.spring;

import muster.Broker;
import muster.MusterException;

import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.kafka.test.EmbeddedKafkaBroker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;

/** Starts the muster that answers to an embedded broker's attributes as Kafka's test kit would. */
final class Launch {
    private static final Log LOG = LogFactory.getLog(EmbeddedMuster.class);

    /** The test kit's listener for clients. Kafka gives it a free port, whatever is asked for. */
    private static final String EXTERNAL = "EXTERNAL://";

    private final Map<String, String> settings = new HashMap<>();
    private final List<String> options = new ArrayList<>();

    /** The first is the one that getBrokersAsString() gives. */
    private final List<String> listeners = new ArrayList<>();

    Launch(EmbeddedKafkaBroker embedded, int count, Properties properties) {
        for (var property : properties.entrySet()) {
            settings.put(property.getKey().toString(), property.getValue().toString().strip());
        }
        settings.putIfAbsent("controller.listener.names", "CONTROLLER");
        settings.putIfAbsent("listener.security.protocol.map", "EXTERNAL:PLAINTEXT");
        if (settings.putIfAbsent("listeners", EXTERNAL + "localhost:0") == null) {
            settings.putIfAbsent("advertised.listeners", EXTERNAL + "localhost:0");
        }
        for (String listener : settings.get("listeners").split(",")) {
            listeners.add(isExternal(listener.strip()) ? 0 : listeners.size(), listener.strip());
        }

        options.addAll(List.of("--nodes", String.valueOf(count)));
        for (String topic : embedded.getTopics()) {
            options.addAll(
                    List.of(
                            "--topic",
                            topic + ":" + embedded.getPartitionsPerTopic() + ":" + count));
        }
    }

    /**
     * A suite that passes on Kafka may ask for one port in many cached contexts, since Kafka
     * ignores the request. So a port is used if it can be, and is never a reason to fail.
     */
    Broker start(int[] ports) {
        String first = listeners.getFirst();
        if (!isExternal(first)) {
            return startWith(first);
        }
        String withoutPort = first.substring(0, first.lastIndexOf(':') + 1);
        String wanted = ports[0] == 0 ? first : withoutPort + ports[0];
        if (wanted.endsWith(":0")) {
            return startWith(wanted);
        }
        try {
            return startWith(wanted);
        } catch (MusterException refusal) {
            Broker broker = startWith(withoutPort + 0);
            LOG.warn("Using free ports, as Kafka would, after " + refusal.getMessage());
            return broker;
        }
    }

    private Broker startWith(String firstListener) {
        listeners.set(0, firstListener);
        settings.put("listeners", String.join(",", listeners));
        Broker broker = Broker.start(settings, options.toArray(new String[0]));
        LOG.info("The embedded broker is " + broker + ", with its page at " + broker.control());
        return broker;
    }

    private static boolean isExternal(String listener) {
        return listener.regionMatches(true, 0, EXTERNAL, 0, EXTERNAL.length());
    }
}
