import kafka.server.KafkaConfig;

import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.coordinator.group.GroupConfig;
import org.apache.kafka.server.config.DynamicBrokerConfig;
import org.apache.kafka.server.config.DynamicConfig;
import org.apache.kafka.storage.internals.log.LogConfig;

import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Prints a line for each of Kafka's settings: its kind, name, type, use and default, with tabs. */
public class ListSettings {
    public static void main(String[] arguments) {
        print("broker", DynamicConfig.Broker.configKeys(), DynamicConfig.Broker.names());
        print(
                "broker",
                KafkaConfig.configDef().configKeys(),
                DynamicBrokerConfig.ALL_DYNAMIC_CONFIGS);
        print("topic", LogConfig.configKeys(), Set.of());
        print("group", GroupConfig.CONFIG_DEF.configKeys(), Set.of());
    }

    static void print(String kind, Map<String, ConfigDef.ConfigKey> keys, Set<String> dynamic) {
        for (var key : new TreeMap<>(keys).values()) {
            var usual =
                    key.hasDefault() ? ConfigDef.convertToString(key.defaultValue, key.type) : null;
            var use = dynamic.contains(key.name) ? "dynamic" : "static";
            IO.println(
                    String.join(
                            "\t",
                            kind,
                            key.name,
                            key.type.name(),
                            use,
                            usual == null ? "" : usual));
        }
    }
}
